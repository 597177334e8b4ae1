#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "importers/nsys/nsys_export.h"

namespace warpline {

/// Where and when the nodes of CUDA graphs were made, and what each waits for. To instantiate a graph clones its nodes,
/// and work has the id of a clone, so this leads back to the first.
class GraphNodes {
 public:
  explicit GraphNodes(NsysExport& file);

  /// The column to ask a table of work for. It is none that exists if no node is known, which spares reading it.
  [[nodiscard]] std::string_view column() const { return nodes_.empty() ? "noGraphNodeId" : "graphNodeId"; }
  [[nodiscard]] AttributeSetId attributesOf(std::int64_t globalPid, std::int64_t node);

 private:
  /// A process and an id.
  using Key = std::pair<std::int64_t, std::int64_t>;

  struct Node {
    std::int64_t original = 0;
    std::int64_t time = SqlRow::kNull;
    std::int64_t thread = 0;
    std::int64_t chain = SqlRow::kNull;
    bool isWork = true;
    std::set<std::int64_t> dependencies;
    std::optional<AttributeSetId> attributes;
  };

  [[nodiscard]] Key firstOf(Key key) const;
  /// Through nodes that are no work, such as empty ones.
  [[nodiscard]] std::set<std::int64_t> workBefore(Key key) const;

  NsysExport& file_;
  std::map<Key, Node> nodes_;
};

}  // namespace warpline
