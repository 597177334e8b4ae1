#include "importers/chrome/event_decoder.h"

#include <algorithm>
#include <array>

#include "importers/chrome/gpu_arguments.h"
#include "timeline/base/number_parsing.h"
#include "timeline/base/text.h"
#include "timeline/model/attributes.h"

namespace warpline {
namespace {

/// PyTorch's categories, the commonest first; the capitalized ones were used until 2022.
constexpr auto kCategories = std::to_array<std::pair<std::string_view, EventClass>>({
    {"cpu_op", EventClass::Operator},
    {"python_function", EventClass::PythonFrame},
    {"cuda_runtime", EventClass::Call},
    {"kernel", EventClass::Kernel},
    {"cuda_driver", EventClass::Call},
    {"gpu_memcpy", EventClass::Copy},
    {"gpu_memset", EventClass::Fill},
    {"user_annotation", EventClass::Range},
    {"gpu_user_annotation", EventClass::MirroredRange},
    {"cuda_sync", EventClass::Wait},
    {"overhead", EventClass::Overhead},
    {"graph_host_node", EventClass::MirroredRange},
    {"Operator", EventClass::Operator},
    {"Runtime", EventClass::Call},
    {"Kernel", EventClass::Kernel},
    {"Memcpy", EventClass::Copy},
    {"Memset", EventClass::Fill},
});

/// These flows say again what correlation ids say.
constexpr auto kLaunchFlows = std::to_array<std::string_view>({"ac2g", "async_cpu_to_gpu", "async_gpu", "async"});

/// From this id on, such a flow is an edge of a CUDA graph, and no launch.
constexpr std::int64_t kFirstGraphEdge = std::int64_t{1} << 40;

/// The profiler's own numbering of its records.
constexpr auto kBookkeepingKeys =
    std::to_array<std::string_view>({"Ev Idx", "External id", "Record function id", "Python id", "Python parent id",
                                     "cbid", "cid", "external id", "external ts", "Trace name", "Trace iteration"});

Time timeOf(std::string_view microseconds) {
  const std::optional<std::int64_t> value = parseScaled(trimmed(microseconds), 3);
  return value ? Time{std::clamp(*value, kAllTime.start.ns, kAllTime.end.ns)} : kMissingTime;
}

Notation notationOf(const JsonArgument& argument) {
  if (!argument.isString) return Notation::Json;
  return argument.key == kCallStackKey ? Notation::Stack : Notation::Text;
}

char phaseOf(const JsonEvent& json) {
  const std::string_view phase = trimmed(json.phase);
  return phase.size() == 1 ? phase[0] : '\0';
}

EventClass classifySpan(const JsonEvent& json) {
  for (const auto& [category, eventClass] : kCategories) {
    if (json.category != category) continue;
    // Other writers use these common words too, and only PyTorch's events name a stream or a correlation.
    const auto isCudaKey = [](const JsonArgument& a) {
      return a.key == "correlation" || a.key == "stream" || a.key == "device";
    };
    if (category[0] < 'a' && eventClass != EventClass::Operator && std::ranges::none_of(json.arguments, isCudaKey))
      break;
    // ONNX Runtime lists copies and fills among its kernels.
    if (category == "Kernel" && json.name.starts_with("Memcpy")) return EventClass::Copy;
    if (category == "Kernel" && json.name.starts_with("Memset")) return EventClass::Fill;
    // Before annotations had a category of their own, the step was an operator.
    return eventClass == EventClass::Operator && json.name.starts_with("ProfilerStep#") ? EventClass::Range
                                                                                        : eventClass;
  }
  EventClass eventClass = EventClass::Span;
  for (const JsonArgument& argument : json.arguments) {
    // Only a kernel has these, whatever its category is called.
    if (argument.key == "kernel_details" || argument.key == "registers per thread") return EventClass::Kernel;
    if (argument.key == "memcpy_details") return EventClass::Copy;
    if (argument.key == "memset_details" || argument.key == "Memset_details") return EventClass::Fill;
    if (argument.key == "correlation_id") eventClass = EventClass::Call;
    if (argument.key == "op_name" && json.category == "Node") eventClass = EventClass::Operator;
  }
  return eventClass;
}

}  // namespace

void EventDecoder::clear() {
  events_.clear();
  gpuParts_.clear();
  arguments_.clear();
  problems_.clear();
}

void EventDecoder::countProblem(Problem problem, std::string_view what, std::string_view which) {
  constexpr std::size_t kMostKinds = 16;
  const auto same = std::ranges::find_if(problems_, [&](const ProblemCount& c) {
    return c.problem == problem &&
           (problems_.size() >= kMostKinds || (c.example.starts_with(what) && c.example.ends_with(which)));
  });
  if (same != problems_.end()) {
    ++same->count;
  } else {
    problems_.push_back({problem, std::string(what).append(which), 1});
  }
}

std::optional<EventClass> EventDecoder::classify(const JsonEvent& json) {
  const char phase = phaseOf(json);
  const bool isBookkeeping = (json.category == "Trace" && json.pid == "Spans") || json.pid == "Traces" ||
                             (json.pid.empty() && json.name == "Record Window End");
  if (isBookkeeping && phase != 'M') {
    countProblem(Problem::NotShown, "the profiler's own start and end marks");
    return std::nullopt;
  }
  // Its pid is a GPU, and its time is that of the GPU's own clock, or 0.
  if (json.category == "cuda_event" || json.category == "graph_event_node") {
    countProblem(Problem::NotShown, "records of CUDA events");
    return std::nullopt;
  }
  switch (phase) {
    case 'X':
      return classifySpan(json);
    case 'B':
      return EventClass::Begin;
    case 'E':
      return EventClass::End;
    case 'b':
    case 'S':
      return EventClass::AsyncBegin;
    case 'e':
    case 'F':
      return EventClass::AsyncEnd;
    case 'i':
    case 'I':
    case 'n':
    case 'R':
      return json.name == "[memory]" ? EventClass::Memory : EventClass::Instant;
    case 'C':
      return EventClass::Counter;
    case 'M':
      return EventClass::Metadata;
    case 's':
    case 't':
    case 'f':
      if (std::ranges::count(kLaunchFlows, json.category) == 0) {
        countProblem(Problem::NotShown, "flow arrows of category ", json.category);
      } else if (phase == 's' && json.category == "ac2g" && numberIn(json.id) >= kFirstGraphEdge) {
        countProblem(Problem::NotShown, "arrows between the nodes of graphs");
      }
      break;
    default:
      if (!json.phase.empty()) {
        countProblem(Problem::NotShown, "events of phase ", json.phase);
      } else if (!json.isObject || !json.isEmpty) {
        countProblem(Problem::UnreadableEvent, json.isObject ? "no \"ph\" in the event " : "not an event: ", json.name);
      }
  }
  return std::nullopt;
}

void EventDecoder::visit(const JsonEvent& json) {
  const std::optional<EventClass> eventClass = classify(json);
  if (!eventClass) return;
  DecodedEvent event{*eventClass, 0,         timeOf(json.timestamp), {}, json.name, json.category, json.pid, json.tid,
                     json.id,     json.scope};
  event.end = event.start;
  if (phaseOf(json) == 'X' && event.start != kMissingTime) {
    const Time duration = timeOf(json.duration);
    // Chrome writes a span that had not ended without its duration.
    const Time otherwise = *eventClass == EventClass::Span && json.duration.empty() ? kNeverEnded : kMissingTime;
    event.end = duration == kMissingTime ? otherwise : event.start + Duration{duration.ns};
  }
  readArguments(json, event);
  events_.push_back(event);
}

void EventDecoder::readArguments(const JsonEvent& json, DecodedEvent& event) {
  GpuPart* gpu = nullptr;
  if (event.eventClass <= EventClass::Wait) {
    event.gpuPart = static_cast<std::uint32_t>(gpuParts_.size());
    gpu = &gpuParts_.emplace_back(gpuPartOf(json, event.eventClass));
  }
  const bool isKnownWriter = event.eventClass < EventClass::Span;
  event.arguments.first = static_cast<std::uint32_t>(arguments_.size());
  for (const JsonArgument& argument : json.arguments) {
    if (isKnownWriter && (argument.key == "correlation" || argument.key == "correlation_id")) {
      event.correlation = static_cast<std::uint32_t>(parseScaled(argument.value, 0).value_or(0));
    } else if (isKnownWriter && std::ranges::find(kBookkeepingKeys, argument.key) != kBookkeepingKeys.end()) {
      continue;
    } else if (gpu == nullptr || !readGpuArgument(argument, *gpu)) {
      appendAttribute(arguments_, {argument.key, argument.value, notationOf(argument)});
    }
  }
  event.arguments.last = static_cast<std::uint32_t>(arguments_.size());
}

}  // namespace warpline
