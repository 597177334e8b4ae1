#pragma once

#include <map>
#include <span>
#include <vector>

#include "timeline/analysis/operators/operator_inputs.h"
#include "timeline/model/trace.h"

namespace warpline {

inline constexpr std::string_view kUnknownCollective = "unknown";

/// What one communication kernel does. What the trace does not give is kUnknown.
struct CollectiveCall {
  /// One send or receive. A kernel may carry several.
  struct Message {
    std::int64_t peer = 0;
    bool isSend = false;
  };

  std::string_view name;
  /// The whole array, which is the larger of its input and output.
  std::int64_t bytes = kUnknown;
  std::int64_t groupSize = kUnknown;
  std::string group;
  /// Empty where the peers are unknown.
  std::vector<Message> messages;

  [[nodiscard]] bool isPointToPoint() const { return name == "send" || name == "receive" || name == "send_receive"; }
};

/// Reads what a collective is from its kernel, or else from the operators and ranges that launched it.
class CollectiveReader {
 public:
  explicit CollectiveReader(const Trace& trace);

  [[nodiscard]] CollectiveCall read(EventId kernel);

 private:
  /// By kernel.
  using Batches = std::map<EventId, std::vector<EventId>>;

  [[nodiscard]] Batches findBatches();
  CollectiveCall fromBatch(std::span<const EventId> operators);
  std::string_view keyOf(std::string_view name);
  [[nodiscard]] std::optional<Attribute> attributeOf(EventId event, std::string_view name) const;
  [[nodiscard]] std::string_view textOf(EventId event, std::string_view name) const;
  [[nodiscard]] std::int64_t countOf(EventId event, std::string_view name) const;
  [[nodiscard]] std::pair<std::int64_t, std::string_view> communicatorOf(EventId range) const;
  CollectiveCall fromArguments(EventId event);
  [[nodiscard]] CollectiveCall fromRange(EventId range, std::string_view key) const;

  const Trace& trace_;
  InputReader inputs_;
  std::map<std::string_view, std::optional<AttributeKeyId>> keys_;
  std::map<std::string, std::string_view, std::less<>> names_;
  std::map<std::pair<std::int64_t, std::string_view>, std::int64_t> sizes_;
};

}  // namespace warpline
