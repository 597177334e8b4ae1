#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "timeline/base/ids.h"
#include "timeline/base/time.h"

namespace warpline {

// Finds the loops in what a stream was given to do. Nearly every loop has an item, or a pair of neighboring items, that
// comes once in each of its turns. So each item and each pair is tried as an anchor: the sequence is cut wherever the
// anchor comes, and the pieces are a loop if they are alike. A turn with something extra in it spoils only itself.

/// A kernel, copy or fill of a stream, or a wait of the host between two of them.
struct StreamItem {
  /// NameId::None for a wait.
  NameId name = NameId::None;
  TimeRange span;
  /// It uploads data or updates a model's weights, which a step does and a layer does not.
  bool isSignOfStep = false;
};

struct Anchor {
  NameId name = NameId::None;
  /// The item that must come just before, if that matters.
  std::optional<NameId> after;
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

/// The outermost loops, the longest first. O(n log n).
[[nodiscard]] std::vector<Loop> findLoops(std::span<const StreamItem> items);

/// Whether a piece of `length` items may be a turn of a loop whose typical turn has `typical` items.
[[nodiscard]] constexpr bool isLikeTurn(std::size_t length, std::size_t typical) {
  return 4 * length >= 3 * typical && 4 * length <= 5 * typical;
}

}  // namespace warpline
