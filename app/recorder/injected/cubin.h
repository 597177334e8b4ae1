#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace warpline::injected {

/// What a cubin says of its kernels.
struct CubinContents {
  struct Kernel {
    /// Mangled. It looks into the cubin.
    std::string_view name;
    std::uint32_t registers = 0;
    /// For each thread: spilled registers, and arrays that are indexed at run time.
    std::uint32_t localBytes = 0;
  };

  std::vector<Kernel> kernels;
  /// It was compiled with -lineinfo or -G.
  bool hasLines = false;
};

/// Any bytes will do. The layout of the section .nv.info is not documented, so what does not fit it is left out.
[[nodiscard]] CubinContents readCubin(std::string_view cubin);

}  // namespace warpline::injected
