#include <fmt/format.h>

#include <unordered_map>

#include "timeline/analysis/diagnosis/fixed_work.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

/// A kernel's parameters may be doubles in any program, so only the types that it is compiled for count.
bool computesInFp64(std::string_view name) {
  if (name.starts_with("cupy_")) return containsAny(name, {"float64", "complex128"});
  if (contains(name, "multi_tensor_apply")) return false;
  return containsAny(name, {"<double", ", double>", "lambda(double", "dgemm", "zgemm", "f64f64", "d884gemm"});
}

/// The part of its time that a kernel would take in FP32, or nothing where it would be no faster.
std::optional<Estimate> ratioInFp32(const RuleInput& in, const Work& work) {
  // Half the bytes take half the time.
  constexpr Estimate kHalf{0.42, 0.49, 0.55};
  if (work.role != WorkRole::Product) return kHalf;
  // The data center's GPUs from the A100 on multiply doubles on tensor cores, as fast as floats without them. Only JAX
  // uses tensor cores for floats by default.
  constexpr Estimate kInTf32{0.15, 0.18, 0.24};
  const Gpu& gpu = in.gpuOf(work);
  if (gpu.major < 8 || gpu.major > 10 || gpu.minor != 0) return kHalf;
  return in.framework() == Framework::Jax ? std::optional(kInTf32) : std::nullopt;
}

Fixes fp64(const RuleInput& in) {
  // Doubles are a choice in C++ and Fortran, but in Python they come unasked from NumPy.
  if (in.framework() == Framework::None) return {};
  std::unordered_map<SharedName, bool> isDouble;
  const auto isInFp64 = [&](const Work& work) {
    const auto [entry, isNew] = isDouble.try_emplace(work.name);
    if (isNew) entry->second = computesInFp64(in.traces.fullName(work.name));
    return entry->second;
  };
  FixedWork fixed(in);
  for (const std::vector<Work>& stream : in.streams) {
    for (std::size_t i = 0; i < stream.size(); ++i) {
      // A kernel that was compiled at run time has no types in its name, but works on what its neighbors do.
      const bool isBetween = stream[i].role == WorkRole::Pass && i > 0 && i + 1 < stream.size() &&
                             isInFp64(stream[i - 1]) && isInFp64(stream[i + 1]) &&
                             !containsAny(in.traces.fullName(stream[i].name), {"<", "__"});
      const std::optional<Estimate> ratio =
          isBetween || isInFp64(stream[i]) ? ratioInFp32(in, stream[i]) : std::nullopt;
      if (ratio) fixed.scale(stream[i], *ratio);
    }
  }
  const Evidence kernels = fixed.evidence();
  Fix fix = fixed.fix("Compute in FP32 instead of FP64",
                      fmt::format("{} such as {} work on doubles, for {}.", formatCount(kernels.count, "kernel"),
                                  quotedName(kernels.subject), formatDuration(kernels.time)),
                      "Each kernel in FP32");
  fix.condition = "its precision is enough";
  return {fix};
}

}  // namespace

Rule fp64Rule() {
  return {
      .code = "fp64",
      .bound = Bound::Kernels,
      .cites = "Kernels of PyTorch, JAX or CuPy whose names say that they work on doubles",
      .replay =
          "Their time beyond 20 µs each is about halved. Products stay as they are on GPUs with FP64 tensor cores, "
          "except in JAX, which turns to TF32",
      .findFixes = fp64,
      .advice = {"Make the arrays float32 where they are created. Long sums then lose digits.",
                 "A tensor from NumPy is float64, and makes all that it touches float64 too. Convert it with "
                 ".float() where it is created. Long sums then lose digits.",
                 "With jax_enable_x64, arrays are float64 by default. Create the large ones with dtype=jnp.float32. "
                 "Products then round their operands to three digits, and long sums lose digits.",
                 "Arrays are float64 by default, and make all that they touch float64 too. Create them with "
                 "dtype=cupy.float32. Long sums then lose digits."}};
}

}  // namespace warpline
