#include <cstdlib>
#include <memory>

#include "timeline/names/kernel_name.h"

// Without this, the header declares a basename() that clashes with the C library's.
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

namespace warpline {

// Kernels have Itanium names on every system, which only some compilers' own libraries can read.
std::optional<std::string> demangle(std::string_view symbol) {
  if (!symbol.starts_with("_Z")) return std::nullopt;
  const std::unique_ptr<char, decltype(&std::free)> text(
      cplus_demangle_v3(std::string(symbol).c_str(), DMGL_PARAMS | DMGL_TYPES), &std::free);
  if (!text) return std::nullopt;
  return text.get();
}

}  // namespace warpline
