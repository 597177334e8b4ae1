#include "timeline/query/graph_edges.h"

#include "timeline/base/number_parsing.h"
#include "timeline/base/text.h"
#include "timeline/query/operator_names.h"

namespace warpline {

GraphEdges::GraphEdges(const Trace& trace)
    : trace_(trace), nodeKey_(keyNamed(trace, kGraphNodeKey)), dependencyKey_(keyNamed(trace, kDependsOnKey)) {}

Attribute GraphEdges::attributeOf(EventId work, std::optional<AttributeKeyId> key) const {
  const AttributeId id = key ? trace_.attributes().find(work, *key) : AttributeId::None;
  return id == AttributeId::None ? Attribute() : trace_.attributes()[id];
}

std::int64_t GraphEdges::nodeOf(EventId work) const { return attributeOf(work, nodeKey_).integer; }

std::vector<std::int64_t> GraphEdges::dependenciesOf(EventId work) const {
  const std::string_view list = attributeOf(work, dependencyKey_).text;
  std::vector<std::int64_t> nodes;
  if (list.size() < 2) return nodes;
  for (const std::string_view id : split(list.substr(1, list.size() - 2), ',')) {
    if (const std::optional<std::int64_t> node = parseScaled(trimmed(id), 0)) nodes.push_back(*node);
  }
  return nodes;
}

}  // namespace warpline
