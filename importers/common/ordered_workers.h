#pragma once

#include <cstddef>
#include <functional>

namespace warpline {

/// The steps that each piece of an input goes through. Each is told the number of the worker that has the piece.
struct OrderedSteps {
  /// Takes the next piece, or returns false at the end. One worker at a time.
  std::function<bool(std::size_t)> take;
  /// The slow part, which workers do side by side.
  std::function<void(std::size_t)> work;
  /// One worker at a time, in the order that the pieces were taken; so the result is that of a single thread.
  std::function<void(std::size_t)> commit;
};

/// Runs until the input ends; the first exception stops all workers and is thrown again here.
void runOrdered(std::size_t workers, const OrderedSteps& steps);

/// As many as there are cores, up to the number past which committing is the limit.
[[nodiscard]] std::size_t workerCount();

}  // namespace warpline
