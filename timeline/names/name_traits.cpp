#include "timeline/names/name_traits.h"

#include <algorithm>
#include <array>

#include "timeline/base/text.h"
#include "timeline/names/kernel_name.h"

namespace warpline {

NameTraits traitsOfKernel(std::string_view name) {
  constexpr std::array kMarks{"gemm",  "gemv",   "cutlass", "nvjet",      "cudnn",    "xmma", "fmha",
                              "flash", "cublas", "cub::",   "at::native", "winograd", "_fft"};
  const std::string lower = lowerCase(name);
  return {.isCommunication = isCommunication(name),
          .isLibraryKernel = std::ranges::any_of(kMarks, [&](const char* mark) { return contains(lower, mark); })};
}

NameTraits traitsOfCall(std::string_view name) { return {.call = callKindOf(name)}; }

NameTraits traitsOfOverhead(std::string_view name) {
  // CUPTI lists some of the driver's own work as overhead, although it is there without any recorder.
  if (containsIgnoringCase(name, "loading") || containsIgnoringCase(name, "compil")) return {.call = CallKind::Loading};
  return {.call = containsIgnoringCase(name, "command buffer") ? CallKind::Launch : CallKind::Profiler};
}

NameTraits traitsOfWait(std::string_view name) {
  return {.call = containsIgnoringCase(name, "sync") ? CallKind::Synchronization : CallKind::Other};
}

NameTraits traitsOfOperator(std::string_view name) { return {.isAutograd = name.starts_with("autograd::engine::")}; }

}  // namespace warpline
