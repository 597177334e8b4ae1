#include "importers/chrome/event_placer.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "importers/chrome/gpu_arguments.h"
#include "timeline/base/number_parsing.h"
#include "timeline/base/text.h"
#include "timeline/names/kernel_name.h"
#include "timeline/store/packed_attributes.h"

namespace warpline {
namespace {

/// NaN if `text` is no number.
double realIn(std::string_view text) {
  text = trimmed(text);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? value : std::nan("");
}

}  // namespace

void EventPlacer::place(const EventDecoder& batch) {
  constexpr Time kYear2001{1'000'000'000'000'000'000};
  for (const EventDecoder::ProblemCount& found : batch.problems())
    builder_.report(found.problem, found.example, found.count);
  for (const DecodedEvent& event : batch.events()) {
    constexpr std::ptrdiff_t kAhead = 6;
    if (&batch.events().back() - &event >= kAhead) builder_.expectAttributes(batch.arguments((&event)[kAhead]));
    const std::string_view arguments = batch.arguments(event);
    sawEpochTimes_ = sawEpochTimes_ || (event.start > kYear2001 && event.start < kAllTime.end);
    switch (event.eventClass) {
      case EventClass::Kernel:
      case EventClass::Copy:
      case EventClass::Fill:
      case EventClass::Wait:
        placeWork(event, batch.gpuParts()[event.gpuPart], arguments);
        break;
      case EventClass::MirroredRange:
        builder_.add(builder_.rows().track(places_.gpuAt(event.pid), RowKind::MirroredRanges),
                     rawEvent(event, builder_.name(EventKind::MirroredRange, event.name), arguments));
        break;
      case EventClass::Call:
        placeCall(event, arguments);
        break;
      case EventClass::Range:
        placeOnThread(event, EventKind::Range, RowKind::Ranges, arguments);
        break;
      case EventClass::Operator:
        placeOnThread(event, EventKind::Operator, RowKind::Operators, arguments);
        break;
      case EventClass::PythonFrame:
        placeOnThread(event, EventKind::PythonFrame, RowKind::Python, arguments);
        break;
      case EventClass::Overhead:
        placeOnThread(event, EventKind::Overhead, RowKind::Overhead, arguments);
        break;
      case EventClass::Instant:
        placeOnThread(event, EventKind::Mark, RowKind::Marks, arguments);
        break;
      case EventClass::Memory:
        placeMemory(event, arguments);
        break;
      case EventClass::Counter:
        placeCounter(event, arguments);
        break;
      case EventClass::Metadata:
        readMetadata(event, arguments);
        break;
      default:
        spans_.add(event, arguments);
    }
  }
}

RawEvent EventPlacer::rawEvent(const DecodedEvent& event, NameId name, std::string_view arguments) {
  return {event.start, event.end, name, 0, event.correlation, builder_.attributes(arguments)};
}

NameId EventPlacer::kernelName(std::string_view text) {
  if (!text.starts_with("_Z")) return builder_.name(EventKind::Kernel, text.empty() ? "(unnamed)" : text);
  if (const auto found = demangled_.find(text); found != demangled_.end()) return found->second;
  return demangled_[std::string(text)] = builder_.name(EventKind::Kernel, demangle(text).value_or(std::string(text)));
}

void EventPlacer::placeWork(const DecodedEvent& event, const GpuPart& part, std::string_view arguments) {
  if (!part.isDeviceInProcess || !places_.isXlaHost(event.pid)) return placeOnGpu(event, part, arguments);
  // XLA repeats the details of a copy, and in old files those of a kernel, on the call that launched it.
  placeOnThread(event, EventKind::Call, RowKind::Calls, arguments);
}

void EventPlacer::placeCall(const DecodedEvent& event, std::string_view arguments) {
  if (!event.category.empty() || !ChromePlaces::isGpu(places_.process(event.pid)))
    return placeOnThread(event, EventKind::Call, RowKind::Calls, arguments);
  // XLA's work that comes without details looks like a call, but for where it lies.
  DecodedEvent work = event;
  work.eventClass = EventClass::Span;
  spans_.add(work, arguments);
}

void EventPlacer::placeOnGpu(const DecodedEvent& event, const GpuPart& part, std::string_view arguments) {
  RowTree& rows = builder_.rows();
  const RowId gpu =
      part.isDeviceInProcess ? places_.gpuOf(places_.process(event.pid)) : places_.gpuAt(event.pid, part.device);
  const RowId context = rows.context(gpu, RowId::None, part.context);
  if (event.eventClass == EventClass::Wait) {
    RawEvent wait = rawEvent(event, builder_.name(EventKind::Wait, event.name), arguments);
    wait.detail = builder_.detail(part.wait);
    return builder_.add(rows.track(context, RowKind::Waits), wait);
  }
  const RowId stream = rows.stream(context, part.stream);
  RawEvent work = rawEvent(event, NameId::None, arguments);
  if (event.eventClass == EventClass::Kernel) {
    Launch launch = part.launch;
    work.name = launch.name = kernelName(event.name);
    launch.gpu = rows[gpu].gpu;
    work.detail = builder_.detail(launch);
  } else {
    work.name = event.eventClass == EventClass::Copy ? names_.copy(part.copyKind) : names_.fill();
    if (part.transfer.bytes == kUnknown) return unsized_.push_back({stream, work, part.transfer});
    work.detail = builder_.detail(part.transfer);
  }
  builder_.add(stream, work);
}

void EventPlacer::placeOnThread(const DecodedEvent& event, EventKind kind, RowKind row, std::string_view arguments) {
  ChromePlaces::Thread& thread = places_.thread(event.pid, event.tid);
  std::string_view name = event.name;
  // XLA appends what was launched: "cuGraphLaunch (CudaGraph:12)".
  if (kind == EventKind::Call && name.starts_with("cu") && name.ends_with(')')) name = name.substr(0, name.find(" ("));
  if (kind == EventKind::Call && name.starts_with("hip")) {
    sawHipCalls_ = true;
    if (const std::int64_t size = numberIn(findAttribute(arguments, "size")); size != kUnknown)
      sizeOfCall_[event.correlation] = size;
  }
  if (kind == EventKind::Overhead && event.pid == "-1") thread.name = thread.process->name = "Profiler";
  if (kind == EventKind::Range && !event.scope.empty()) {
    // Warpline's exports give the NVTX domain there, and before the name.
    if (name.starts_with(event.scope) && name.substr(event.scope.size()).starts_with(':'))
      name.remove_prefix(event.scope.size() + 1);
    return builder_.add(builder_.rows().track(thread.row, row, builder_.label(event.scope)),
                        rawEvent(event, names_.range(event.scope, name), arguments));
  }
  const bool hasOwnRow = kind == EventKind::Operator && !event.scope.empty();
  builder_.add(
      hasOwnRow ? builder_.rows().track(thread.row, row, builder_.label(event.scope)) : places_.track(thread, row),
      rawEvent(event, builder_.name(kind, name), arguments));
}

void EventPlacer::placeMemory(const DecodedEvent& event, std::string_view arguments) {
  const bool isHost = numberIn(findAttribute(arguments, "Device Type")) <= 0;
  const RowId owner =
      isHost ? places_.process(event.pid).row : builder_.rows().gpu(numberIn(findAttribute(arguments, "Device Id")));
  const std::string_view allocated = findAttribute(arguments, "Total Allocated");
  const RowId counter = builder_.counter(
      owner, allocated.empty() ? "PyTorch allocated, since the start" : "PyTorch allocated", CounterUnit::Bytes);
  const std::optional<std::int64_t> address = parseWholeNumber(findAttribute(arguments, "Addr"));
  if (const std::optional<std::int64_t> bytes = parseWholeNumber(findAttribute(arguments, "Bytes"));
      address && bytes && !isHost) {
    const ChromePlaces::Thread& thread = places_.thread(event.pid, event.tid);
    builder_.addMemoryChange({event.start, *address, *bytes, counter, thread.process->row, thread.row});
  }
  if (allocated.empty())
    return memoryChanges_[counter].push_back({event.start, realIn(findAttribute(arguments, "Bytes"))});
  builder_.addSample(counter, {event.start, realIn(allocated)});
  if (const double reserved = realIn(findAttribute(arguments, "Total Reserved")); !isHost && reserved >= 0) {
    builder_.addSample(builder_.counter(owner, "PyTorch reserved", CounterUnit::Bytes), {event.start, reserved});
  }
}

void EventPlacer::placeCounter(const DecodedEvent& event, std::string_view arguments) {
  const RowId process = places_.process(event.pid).row;
  while (!arguments.empty()) {
    const RawAttribute series = takeAttribute(arguments);
    std::string title(event.name);
    if (!event.id.empty()) title.append(" ").append(event.id);
    if (series.key != event.name && series.key != "value" && !series.key.empty())
      title.append(" · ").append(series.key);
    builder_.addSample(builder_.counter(process, title, CounterUnit::Number), {event.start, realIn(series.value)});
  }
}

void EventPlacer::readMetadata(const DecodedEvent& event, std::string_view arguments) {
  if (event.name == "process_name") places_.process(event.pid).name = findAttribute(arguments, "name");
  if (event.name == "thread_name") places_.thread(event.pid, event.tid).name = findAttribute(arguments, "name");
}

void EventPlacer::finish(const Job& job) {
  for (auto& [stream, event, transfer] : unsized_) {
    if (const auto size = sizeOfCall_.find(event.correlation); size != sizeOfCall_.end()) transfer.bytes = size->second;
    event.detail = builder_.detail(transfer);
    builder_.add(stream, event);
  }
  for (auto& [counter, changes] : memoryChanges_) {
    std::ranges::stable_sort(changes, {}, &Sample::time);
    double total = 0;
    for (const Sample& change : changes)
      builder_.addSample(counter, {change.time, std::isfinite(change.value) ? total += change.value : change.value});
  }
  spans_.finish(job);
  places_.applyNames();
}

}  // namespace warpline
