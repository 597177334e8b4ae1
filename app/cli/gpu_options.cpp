#include "app/cli/gpu_options.h"

#include <fmt/core.h>

#include "timeline/base/errors.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"

namespace warpline {

int inRange(std::string_view what, std::int64_t value, std::int64_t lowest, std::int64_t highest) {
  if (value >= lowest && value <= highest) return static_cast<int>(value);
  throw InputError(fmt::format("{} must be from {} to {}, not {}.", what, lowest, formatCount(highest), value));
}

GpuLimits requireKnownGpu(std::string_view capability) {
  const std::optional<ComputeCapability> parsed = parseCapability(lowerCase(trimmed(capability)));
  if (const std::optional<GpuLimits> limits = parsed ? limitsOf(*parsed) : std::nullopt) return *limits;
  std::vector<std::string> known;
  for (const GpuLimits& gpu : knownGpus()) known.push_back(toString(gpu.capability));
  throw InputError(
      fmt::format("'{}' is not a compute capability that Warpline knows.", oneLine(toValidUtf8(capability), 40)),
      "It knows " + joined(known, ", ") + ".");
}

BlockNeeds checkedNeeds(const GivenNeeds& given) {
  constexpr int kLargest = 1 << 30;
  BlockNeeds needs{.threads = inRange("Threads per block", given.threads, 1, kLargest),
                   .registers = inRange("Registers per thread", given.registers, 0, kLargest),
                   .sharedBytes = inRange("Shared bytes", given.sharedBytes, 0, kLargest),
                   .barriers = inRange("Barriers", given.barriers, 0, kMaxBarriersPerBlock)};
  if (inRange("The carve-out in percent", given.carveOutPercent, -1, 100) >= 0)
    needs.carveOutPercent = static_cast<int>(given.carveOutPercent);
  return needs;
}

}  // namespace warpline
