#include "importers/chrome/generic_spans.h"

#include <tuple>

#include "importers/chrome/gpu_arguments.h"
#include "timeline/base/stable_sort.h"
#include "timeline/base/text.h"
#include "timeline/store/packed_attributes.h"

namespace warpline {

namespace {

/// The value in `{"local": "0x1"}` or `{"global": 7}`; any other id as it is.
std::string_view bareId(std::string_view id) {
  if (!id.starts_with('{')) return id;
  id.remove_prefix(id.find(':') + 1);
  id.remove_prefix(std::min(id.find_first_not_of(" \t\r\n\""), id.size()));
  return id.substr(0, id.find_last_not_of(" \t\r\n\"}") + 1);
}

}  // namespace

void GenericSpans::add(const DecodedEvent& event, std::string_view arguments) {
  if (event.start == kMissingTime) return builder_.report(Problem::MissingTime, event.name);
  Pending span{.start = event.start,
               .end = event.end,
               .argumentsAt = arguments_.size(),
               .argumentBytes = static_cast<std::uint32_t>(arguments.size()),
               .name = builder_.label(event.name),
               .category = NameId::None,
               .id = NameId::None,
               .process = RowId::None,
               .correlation = event.correlation,
               .eventClass = event.eventClass};
  arguments_.append(std::as_bytes(std::span(arguments)));
  if (event.eventClass < EventClass::AsyncBegin) return pending_.add(places_.thread(event.pid, event.tid).row, span);
  span.category = builder_.label(event.category.empty() ? "Async" : event.category);
  span.id = builder_.label(std::string(event.scope).append("\n").append(bareId(event.id)));
  span.process = places_.process(event.pid).row;
  const RowId row =
      event.id.starts_with('{') && contains(event.id.substr(0, event.id.find(':')), "global") ? kRootRow : span.process;
  if (pending_.count(row) == 0) asyncProcesses_.push_back(row);
  pending_.add(row, span);
}

std::string_view GenericSpans::argumentsOf(const Pending& span) {
  return {reinterpret_cast<const char*>(arguments_.bytes().data()) + span.argumentsAt, span.argumentBytes};
}

template <typename Place>
void GenericSpans::pair(RowId row, const Job& job, Place place) {
  ScratchArray<Pending> spans(pending_.count(row));
  pending_.read(row, [&](std::span<const Pending> some) {
    for (const Pending& span : some) spans.append(span);
  });
  pending_.release(row);
  stableSort(
      spans.span(), [](const Pending& a, const Pending& b) { return a.start < b.start; }, job);
  std::map<std::pair<NameId, NameId>, std::vector<Pending>> open;
  for (const Pending& span : spans) {
    job.throwIfCanceled();
    if (span.eventClass == EventClass::Span) {
      place(span, argumentsOf(span));
      continue;
    }
    std::vector<Pending>& stack = open[{span.category, span.id}];
    if (span.eventClass == EventClass::Begin || span.eventClass == EventClass::AsyncBegin) {
      stack.push_back(span);
    } else if (stack.empty()) {
      builder_.report(Problem::UnopenedRange, builder_.text(span.name));
    } else {
      // Async spans of one id may cross, so an end that has a name closes the begin of that name.
      auto begin = std::find_if(stack.rbegin(), stack.rend(), [&](const Pending& p) {
        return span.eventClass == EventClass::End || p.name == span.name;
      });
      if (begin == stack.rend()) begin = stack.rbegin();
      begin->end = span.start;
      // Of two values with one key, the builder keeps the later, which is the end's.
      place(*begin, std::string(argumentsOf(*begin)).append(argumentsOf(span)));
      stack.erase(std::next(begin).base());
    }
    if (stack.empty()) open.erase({span.category, span.id});
  }
  for (auto& [key, stack] : open) {
    for (Pending& span : stack) {
      span.end = kNeverEnded;
      place(span, argumentsOf(span));
    }
  }
}

void GenericSpans::placeOnGpu(ChromePlaces::Thread& thread, const std::string& name, std::int64_t context,
                              RawEvent event) {
  RowTree& rows = builder_.rows();
  const RowId gpu = places_.gpuOf(*thread.process);
  const std::string_view process = thread.process->name;
  const std::size_t streamAt = process.find("/stream:");
  std::int64_t stream = streamAt == std::string_view::npos ? kUnknown : numberIn(process.substr(streamAt));
  if (thread.name.starts_with("Stream #")) stream = rows[thread.row].number;
  if (stream == kUnknown) {
    const std::string_view title = thread.name.empty() ? process.substr(process.rfind('/') + 1) : thread.name;
    event.name = builder_.name(EventKind::MirroredRange, name);
    return builder_.add(rows.track(gpu, RowKind::MirroredRanges, builder_.label(title)), event);
  }
  CudaNames names(builder_);
  if (containsIgnoringCase(name, "memcpy") || containsIgnoringCase(name, "memset")) {
    event.name = containsIgnoringCase(name, "memcpy") ? names.copy(copyKindIn(name)) : names.fill();
    event.detail = builder_.detail(Transfer());
  } else if (name.starts_with("CudaGraphExec:")) {
    event.detail = static_cast<std::uint32_t>(std::max<std::int64_t>(numberIn(name), 0));
    event.name = builder_.name(EventKind::Graph, "Graph " + std::to_string(event.detail));
  } else {
    event.name = builder_.name(EventKind::Kernel, name);
    event.detail = builder_.detail(Launch{.name = event.name, .gpu = rows[gpu].gpu});
  }
  builder_.add(rows.stream(rows.context(gpu, RowId::None, context), stream), event);
}

void GenericSpans::finish(const Job& job) {
  const auto eventOf = [this](const Pending& span, std::string_view arguments) {
    return RawEvent{.start = span.start,
                    .end = span.end,
                    .correlation = span.correlation,
                    .attributes = builder_.attributes(arguments)};
  };
  for (ChromePlaces::Thread& thread : places_.threads()) {
    const bool isGpu = ChromePlaces::isGpu(*thread.process);
    pair(thread.row, job, [&](const Pending& span, std::string_view arguments) {
      RawEvent event = eventOf(span, arguments);
      const std::string name = builder_.text(span.name);
      if (isGpu) return placeOnGpu(thread, name, numberIn(findAttribute(arguments, "context_id")), event);
      // XLA marks the frames of its Python tracer with a dollar sign.
      const bool isPython = name.starts_with('$');
      event.name =
          isPython ? builder_.name(EventKind::PythonFrame, name.substr(1)) : CudaNames(builder_).range({}, name);
      builder_.add(places_.track(thread, isPython ? RowKind::Python : RowKind::Ranges), event);
    });
  }
  for (const RowId process : asyncProcesses_) {
    pair(process, job, [&](const Pending& span, std::string_view arguments) {
      RawEvent event = eventOf(span, arguments);
      event.name = CudaNames(builder_).range({}, builder_.text(span.name));
      builder_.add(builder_.rows().track(span.process, RowKind::Ranges, span.category), event);
    });
  }
}

}  // namespace warpline
