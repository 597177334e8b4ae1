#pragma once

#include <optional>
#include <vector>

#include "timeline/model/trace.h"

namespace warpline {

/// The edges between the nodes of CUDA graphs, which only Warpline's own recordings hold.
class GraphEdges {
 public:
  explicit GraphEdges(const Trace& trace);

  [[nodiscard]] bool areRecorded() const { return dependencyKey_.has_value(); }
  /// The id of the node that a kernel, copy or fill is, or 0.
  [[nodiscard]] std::int64_t nodeOf(EventId work) const;
  /// The ids of the nodes that it depends on.
  [[nodiscard]] std::vector<std::int64_t> dependenciesOf(EventId work) const;

 private:
  [[nodiscard]] Attribute attributeOf(EventId work, std::optional<AttributeKeyId> key) const;

  const Trace& trace_;
  std::optional<AttributeKeyId> nodeKey_;
  std::optional<AttributeKeyId> dependencyKey_;
};

}  // namespace warpline
