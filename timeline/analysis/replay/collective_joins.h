#pragma once

#include <map>
#include <vector>

#include "timeline/analysis/ranks/collective_pairing.h"
#include "timeline/analysis/replay/graph_draft.h"

namespace warpline {

/// Ties the collectives of a graph's ranks together: none ends before the last has begun, except for a buffered send.
class CollectiveJoins {
 public:
  CollectiveJoins(const TraceSet& traces, const Scope& scope, GraphDraft& draft, const Job& job);

  /// The instant at which the last partner that this kernel waits for joins it, or NodeId::None if it has no partners.
  NodeId arrive(EventRef kernel, NodeId start);

 private:
  struct Collective {
    Time lastStart;
    std::size_t members = 0;
    NodeId joint = NodeId::None;
  };

  /// A kernel's part in one collective.
  struct Place {
    std::size_t collective = 0;
    std::size_t member = 0;
    /// False for a send that ended before its receive began.
    bool waits = true;
  };

  void tie(const TraceSet& traces, const Communicator& communicator, std::int64_t position);

  GraphDraft& draft_;
  std::vector<Collective> collectives_;
  std::map<EventRef, std::vector<Place>> places_;
};

}  // namespace warpline
