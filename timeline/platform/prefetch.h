#pragma once

#ifdef _MSC_VER
#include <intrin.h>
#endif

namespace warpline {

/// Starts to bring memory into the processor's cache.
inline void prefetchMemory(const void* address) {
#ifdef _MSC_VER
  _mm_prefetch(static_cast<const char*>(address), _MM_HINT_T0);
#else
  __builtin_prefetch(address);
#endif
}

}  // namespace warpline
