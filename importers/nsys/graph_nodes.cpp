#include "importers/nsys/graph_nodes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <vector>

#include "importers/nsys/export_numbers.h"
#include "timeline/store/packed_attributes.h"

namespace warpline {

GraphNodes::GraphNodes(NsysExport& file) : file_(file) {
  constexpr std::int64_t kLastTypeOfWork = 2;
  file.database.scan(
      "CUDA_GRAPH_NODE_EVENTS", "start globalTid graphNodeId originalGraphNodeId nodeType callchainId",
      [&](const SqlRow& row) {
        Node& node = nodes_[{NsysExport::processKey(row[1]), row[2]}];
        if (row.get(3, 0) != 0) {
          node.original = row[3];
        } else if (node.time == SqlRow::kNull) {
          node = {node.original, row[0], row.get(1, 0) & kIdMask, row[5], row.get(4, 0) <= kLastTypeOfWork};
        }
      });
  // The driver adds edges of its own among the clones, to spread them over its queues.
  file.database.scan("WARPLINE_GRAPH_EDGES", "globalPid fromNodeId toNodeId", [&](const SqlRow& row) {
    if (const auto node = nodes_.find({NsysExport::processKey(row[0]), row[2]});
        node != nodes_.end() && node->second.original == 0)
      node->second.dependencies.insert(firstOf({node->first.first, row[1]}).second);
  });
}

GraphNodes::Key GraphNodes::firstOf(Key key) const {
  constexpr int kMostClonings = 64;
  for (int i = 0; i < kMostClonings; ++i) {
    const auto node = nodes_.find(key);
    if (node == nodes_.end() || node->second.original == 0) break;
    key.second = node->second.original;
  }
  return key;
}

std::set<std::int64_t> GraphNodes::workBefore(Key key) const {
  std::set<std::int64_t> work;
  std::set<std::int64_t> seen;
  for (std::vector<const Node*> open{&nodes_.at(key)}; !open.empty();) {
    const Node* node = open.back();
    open.pop_back();
    for (const std::int64_t id : node->dependencies) {
      const auto before = nodes_.find({key.first, id});
      if (before == nodes_.end() || !seen.insert(id).second) continue;
      before->second.isWork ? static_cast<void>(work.insert(id)) : open.push_back(&before->second);
    }
  }
  return work;
}

AttributeSetId GraphNodes::attributesOf(std::int64_t globalPid, std::int64_t node) {
  if (node == 0 || node == SqlRow::kNull) return AttributeSetId::None;
  const auto first = nodes_.find(firstOf({NsysExport::processKey(globalPid), node}));
  if (first == nodes_.end() || first->second.time == SqlRow::kNull) return AttributeSetId::None;
  std::optional<AttributeSetId>& attributes = first->second.attributes;
  if (attributes) return *attributes;
  std::string packed;
  appendAttribute(packed, kGraphNodeKey, first->first.second);
  if (const std::set<std::int64_t> before = workBefore(first->first); !before.empty())
    appendAttribute(packed, {kDependsOnKey, fmt::format("[{}]", fmt::join(before, ", ")), Notation::Json});
  appendAttribute(packed, kCapturedAtKey, first->second.time);
  appendAttribute(packed, kCapturedByKey, first->second.thread);
  file_.chains.append(packed, first->second.chain);
  return attributes.emplace(file_.builder.attributes(packed));
}

}  // namespace warpline
