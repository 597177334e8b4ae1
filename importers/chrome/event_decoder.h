#pragma once

#include <string>
#include <vector>

#include "importers/chrome/json_batch.h"
#include "importers/common/cuda_names.h"
#include "timeline/model/diagnostic.h"
#include "timeline/store/packed_attributes.h"

namespace warpline {

/// What a Chrome event turns out to be.
enum class EventClass : std::uint8_t {
  Kernel,
  Copy,
  Fill,
  Wait,
  MirroredRange,
  Call,
  Range,
  Operator,
  PythonFrame,
  Overhead,
  /// A span whose writer is unknown; where it belongs depends on metadata that may still come.
  Span,
  Begin,
  End,
  AsyncBegin,
  AsyncEnd,
  Instant,
  Memory,
  Counter,
  Metadata,
};

/// Where work ran, and its details.
struct GpuPart {
  std::int64_t device = kUnknown;
  std::int64_t context = kUnknown;
  std::int64_t stream = kUnknown;
  /// XLA names the device only in its process's metadata.
  bool isDeviceInProcess = false;
  /// The work is drawn on a lane of the user's choice, which its `stream` then names in place of the real one.
  bool hasOriginalStream = false;
  CopyKind copyKind = CopyKind::Unknown;
  Launch launch;
  Transfer transfer;
  Wait wait;
};

struct DecodedEvent {
  EventClass eventClass = EventClass::Span;
  std::uint32_t correlation = 0;
  Time start;
  Time end;
  std::string_view name;
  std::string_view category;
  std::string_view pid;
  std::string_view tid;
  std::string_view id;
  std::string_view scope;
  /// A part of EventDecoder::arguments().
  IndexRange arguments;
  /// A position in EventDecoder::gpuParts(), for the classes up to Wait.
  std::uint32_t gpuPart = 0;
};

/// Does all the work on a batch of events that needs no other batch, so that batches can be decoded in parallel.
class EventDecoder final : public JsonBatch::Visitor {
 public:
  struct ProblemCount {
    Problem problem;
    std::string example;
    std::uint64_t count;
  };

  void clear();
  void visit(const JsonEvent& json) override;

  [[nodiscard]] const std::vector<DecodedEvent>& events() const { return events_; }
  [[nodiscard]] const std::vector<GpuPart>& gpuParts() const { return gpuParts_; }
  /// As appendAttribute() packs them.
  [[nodiscard]] std::string_view arguments(const DecodedEvent& event) const {
    return std::string_view(arguments_).substr(event.arguments.first, event.arguments.size());
  }
  [[nodiscard]] const std::vector<ProblemCount>& problems() const { return problems_; }

 private:
  [[nodiscard]] std::optional<EventClass> classify(const JsonEvent& json);
  void readArguments(const JsonEvent& json, DecodedEvent& event);
  void countProblem(Problem problem, std::string_view what, std::string_view which = {});

  std::vector<DecodedEvent> events_;
  std::vector<GpuPart> gpuParts_;
  std::string arguments_;
  std::vector<ProblemCount> problems_;
};

}  // namespace warpline
