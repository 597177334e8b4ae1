#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "timeline/base/ids.h"
#include "timeline/base/time.h"

namespace warpline {

// Finds the loops in what a stream was given to do. A loop has an item, or a short run of items, that comes once in
// each of its turns. So each of those is tried as an anchor: the sequence is cut wherever the anchor ends, and the
// pieces are a loop if they are alike. A turn with something extra in it spoils only itself.

/// A kernel, copy or fill of a stream, or a wait of the host between two of them.
struct StreamItem {
  /// NameId::None for a wait.
  NameId name = NameId::None;
  TimeRange span;
  bool isKernel = false;
  /// It uploads data or updates a model's weights, which a step does and a layer does not.
  bool isSignOfStep = false;
};

/// A run of items, known by a hash of their names.
struct Anchor {
  std::size_t length = 1;
  std::uint64_t hash = 0;
};

/// Hashes the names of the last few items of a sequence. O(1) for each item.
class RecentItems {
 public:
  explicit RecentItems(std::size_t length);

  /// Returns the hash of the run that ends with this item.
  std::uint64_t add(NameId name);

 private:
  std::deque<std::uint64_t> values_;
  std::uint64_t hash_ = 0;
  std::uint64_t oldestWeight_ = 1;
};

struct Loop {
  Anchor anchor;
  /// The positions of the items of a typical turn, from one anchor to the next.
  IndexRange turn;
  /// From the first anchor of the loop to the last.
  IndexRange extent;
  /// How many turns have about the typical length, and how many of those have the very same items.
  std::size_t turns = 0;
  std::size_t equalTurns = 0;
  /// What the loop takes at its usual pace.
  Duration time;
};

/// The outermost loops that run a kernel, the longest first. O(n log n).
[[nodiscard]] std::vector<Loop> findLoops(std::span<const StreamItem> items);

/// Whether a piece of `length` items may be a turn of a loop whose typical turn has `typical` items.
[[nodiscard]] constexpr bool isLikeTurn(std::size_t length, std::size_t typical) {
  return 4 * length >= 3 * typical && 4 * length <= 5 * typical;
}

}  // namespace warpline
