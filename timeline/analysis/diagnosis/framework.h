#pragma once

#include <string_view>

#include "timeline/model/trace.h"

namespace warpline {

/// What a program is written with, which decides what advice it can take.
enum class Framework : std::uint8_t { None, PyTorch, Jax, CuPy };

/// By the names in the trace. O(names) the first time.
[[nodiscard]] Framework frameworkOf(const Trace& trace);

/// One piece of advice, in the terms of each framework that has its own.
struct Advice {
  std::string_view cuda;
  std::string_view pyTorch;
  std::string_view jax;
  std::string_view cuPy;

  [[nodiscard]] std::string_view of(Framework framework) const {
    if (framework == Framework::PyTorch && !pyTorch.empty()) return pyTorch;
    if (framework == Framework::CuPy && !cuPy.empty()) return cuPy;
    return framework == Framework::Jax && !jax.empty() ? jax : cuda;
  }
};

}  // namespace warpline
