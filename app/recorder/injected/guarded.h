#pragma once

#include <exception>

namespace warpline::injected {

/// Runs what CUDA or the program has called. An exception would abort the program, so the record is lost instead.
template <typename Action>
auto guarded(Action action) -> decltype(action()) {
  try {
    return action();
  } catch (const std::exception&) {
    return decltype(action())();
  }
}

}  // namespace warpline::injected
