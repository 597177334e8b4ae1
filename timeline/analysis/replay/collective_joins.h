#pragma once

#include <map>
#include <vector>

#include "timeline/analysis/replay/graph_draft.h"

namespace warpline {

/// Ties the collectives of a graph's ranks together: none ends before the last has begun.
class CollectiveJoins {
 public:
  CollectiveJoins(const TraceSet& traces, const Scope& scope, GraphDraft& draft, const Job& job);

  /// The instant at which the last rank joins this kernel's collective, or NodeId::None if it has no partners.
  NodeId arrive(EventRef kernel, NodeId start);

 private:
  struct Collective {
    Time lastStart;
    std::size_t members = 0;
    NodeId joint = NodeId::None;
  };

  GraphDraft& draft_;
  std::vector<Collective> collectives_;
  /// Each kernel's collective, and its place among the members.
  std::map<EventRef, std::pair<std::size_t, std::size_t>> places_;
};

}  // namespace warpline
