#include "timeline/analysis/diagnosis/kernel_savings.h"

#include <fmt/format.h>

#include <cmath>

#include "timeline/base/text.h"
#include "timeline/base/units.h"

namespace warpline {

void KernelSavings::add(TraceId trace, const Cost& kernels, Duration saving) {
  const EventRef example{trace, kernels.example};
  savings_[in_->traces.nameOf(example)] += saving;
  evidence_.count += kernels.count;
  evidence_.time += kernels.total;
  if (saving <= largest_) return;
  largest_ = saving;
  evidence_.subject = in_->traces.shortName(in_->traces.nameOf(example));
  evidence_.example = example;
  evidence_.longest = in_->traces.spanOf(example);
}

Fix KernelSavings::fix(std::string action, std::string message) const {
  std::map<SharedName, Duration> running;
  for (const GpuProfile& gpu : in_->gpus) {
    for (std::size_t i = 0; i < gpu.running.size(); ++i)
      running[in_->traces.shared(gpu.gpu.trace, in_->traces[gpu.gpu.trace].launches()[i].name)] += gpu.running[i];
  }
  Fix fix{std::move(action), std::move(message), evidence_};
  Duration total;
  for (const auto& [name, saving] : savings_) {
    total += std::min(saving, running[name]);
    const double factor = std::max(1 - percentOf(saving, running[name]) / 100, 0.0);
    fix.changes.push_back({ChangeKind::Kernel, {name}, quotedName(in_->traces.shortName(name)), factor});
  }
  // GPUs work side by side.
  fix.upperBound = total / std::max<std::int64_t>(std::ssize(in_->gpus), 1);
  return fix;
}

Fixes fixesOfLaunches(const RuleInput& in, std::string_view action, const LaunchTest& test) {
  // Even an empty kernel takes about this long, whatever its grid.
  constexpr Duration kEmptyKernel = kMicrosecond * 3;
  struct Faulted {
    KernelSavings savings;
    LaunchSaving largest;
  };
  std::map<SharedName, Faulted> kernels;
  for (const GpuProfile& gpu : in.gpus) {
    const Trace& trace = in.traces[gpu.gpu.trace];
    for (std::size_t i = 0; i < gpu.alone.size(); ++i) {
      const Launch& launch = trace.launches()[i];
      const Cost& alone = gpu.alone[i];
      const Duration time = alone.total - kEmptyKernel * alone.count;
      if (time.ns <= 0 || trace.traitsOf(launch.name).isCommunication() || trace.traitsOf(launch.name).isLibraryKernel)
        continue;
      const std::optional<LaunchSaving> saving = test(gpu.gpu.trace, trace, launch);
      if (!saving) continue;
      Faulted& kernel =
          kernels.try_emplace(in.traces.shared(gpu.gpu.trace, launch.name), Faulted{KernelSavings(in)}).first->second;
      kernel.savings.add(gpu.gpu.trace, alone, {std::llround(time.real() * saving->share)});
      if (kernel.savings.evidence().example == EventRef{gpu.gpu.trace, alone.example}) kernel.largest = *saving;
    }
  }
  Fixes fixes;
  for (const auto& [name, kernel] : kernels) {
    const std::string subject = quotedName(in.traces.shortName(name));
    fixes.push_back(
        kernel.savings.fix(fmt::format(fmt::runtime(action), subject),
                           fmt::format("{} {}. It ran for {} with no other kernel beside it.", subject,
                                       kernel.largest.why, formatDuration(kernel.savings.evidence().time))));
    // No trace tells whether a kernel's work can be arranged so.
    fixes.back().isBestCase = true;
    if (kernel.largest.place.line == 0) continue;
    fixes.back().place = kernel.largest.place;
    fixes.back().action += " at " + oneLine(kernel.largest.place.place(), 80);
  }
  return fixes;
}

}  // namespace warpline
