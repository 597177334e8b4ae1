#pragma once

#include <vector>

#include "timeline/base/job.h"
#include "timeline/model/trace.h"

namespace warpline {

/// Which forward operator each of autograd's operators computes the gradient of.
///
/// The two share a sequence number. Operators that make no node of the graph show the next number too, so of those that
/// have it, the last to start is taken. Where several threads have the number, none is.
class AutogradLinks {
 public:
  struct Link {
    EventId backward;
    EventId forward;
  };

  /// O(operators) the first time; it is then kept with the trace.
  [[nodiscard]] static const AutogradLinks& of(const Trace& trace, const Job& job);

  /// By backward operator.
  [[nodiscard]] std::span<const Link> all() const { return links_; }
  /// Null if it is no backward operator, or its forward was not recorded. O(log n).
  [[nodiscard]] const Link* ofBackward(EventId backward) const;
  /// The outermost one. O(n).
  [[nodiscard]] const Link* ofForward(EventId forward) const;

 private:
  AutogradLinks(const Trace& trace, const Job& job);

  std::vector<Link> links_;
};

}  // namespace warpline
