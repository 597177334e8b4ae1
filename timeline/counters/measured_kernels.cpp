#include "timeline/counters/measured_kernels.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "timeline/names/kernel_name.h"

namespace warpline {
namespace {

using Measured = std::vector<const MeasuredKernel*>;

auto measuredKeyOf(const Launch& launch) {
  return std::tuple(launch.name, launch.gpu, launch.grid, launch.block, launch.cluster, launch.sharedBytes);
}

/// A file may lack a size, or give only its product.
bool isLike(Dim3 given, Dim3 launched) {
  return given.volume() == 0 || given == launched || (given.y == 1 && given.z == 1 && given.x == launched.volume());
}

bool isLike(const Launch& given, const Launch& launched) {
  // A trace has at least this many, whatever the code uses.
  constexpr std::int32_t kFewestRegisters = 16;
  constexpr std::int32_t kRoundedBytes = 16;
  return isLike(given.grid, launched.grid) && isLike(given.block, launched.block) &&
         (given.registers < 0 || launched.registers < 0 ||
          std::max(given.registers, kFewestRegisters) == std::max(launched.registers, kFewestRegisters)) &&
         (given.sharedBytes < 0 || launched.sharedBytes < 0 ||
          std::abs(given.sharedBytes - launched.sharedBytes) <= kRoundedBytes);
}

/// Nsight Compute leaves out namespaces and abbreviates types, so names are compared as loosely as is safe.
void attachMeasured(const Trace& trace, const Measured& offered, Measured& ofLaunch) {
  const auto nameOf = [](const MeasuredKernel* one) { return one->source->fullName(one->launch->name); };
  std::map<std::string, Measured> byFunction;
  for (const MeasuredKernel* one : offered) byFunction[kernelFunctionName(nameOf(one))].push_back(one);
  // For each that is offered, the launches that it may stand for.
  std::map<const MeasuredKernel*, std::vector<std::uint32_t>> fitting;
  std::vector<Measured> candidates(trace.launches().size());
  for (std::uint32_t i = 0; i < trace.launches().size(); ++i) {
    const auto same = byFunction.find(kernelFunctionName(trace.fullName(trace.launches()[i].name)));
    for (const MeasuredKernel* one : same == byFunction.end() ? Measured() : same->second) {
      if (!isLike(*one->launch, trace.launches()[i])) continue;
      fitting[one].push_back(i);
      candidates[i].push_back(one);
    }
  }
  ofLaunch.resize(trace.launches().size());
  for (const MeasuredKernel* one : offered) {
    std::vector<std::uint32_t>& launches = fitting[one];
    const auto isOneKernel = [&] {
      return std::ranges::all_of(launches, [&](std::uint32_t i) {
        const Launch& launch = trace.launches()[i];
        const Launch& first = trace.launches()[launches[0]];
        return std::tie(launch.name, launch.grid, launch.block) == std::tie(first.name, first.grid, first.block);
      });
    };
    const auto hasRivals = [&](std::uint32_t i) {
      return std::ranges::any_of(candidates[i],
                                 [&](const MeasuredKernel* other) { return nameOf(other) != nameOf(one); });
    };
    if (!isOneKernel() || std::ranges::any_of(launches, hasRivals))
      std::erase_if(launches, [&](std::uint32_t i) {
        return shortKernelName(trace.fullName(trace.launches()[i].name)) != shortKernelName(nameOf(one));
      });
    if (!isOneKernel()) continue;
    for (const std::uint32_t i : launches) {
      if (ofLaunch[i] == nullptr) ofLaunch[i] = one;
    }
  }
}

}  // namespace

const MeasuredKernels& MeasuredKernels::of(const TraceSet& traces) {
  return traces.derived().single<MeasuredKernels>("measured kernels", Job(),
                                                  [&traces] { return MeasuredKernels(traces); });
}

MeasuredKernels::MeasuredKernels(const TraceSet& traces) {
  for (const TraceId id : traces.ids()) ofLaunch_.push_back(read(traces[id], id, true));
  for (const TraceId id : traces.ids()) {
    const std::size_t first = all_.size();
    for (const OpenTrace& file : traces.members()[indexOf(id)].counterFiles) read(*file.trace, id, false);
    Measured offered;
    for (std::size_t i = first; i < all_.size(); ++i) offered.push_back(&all_[i]);
    for (const TraceId other : traces.ids()) {
      if (!offered.empty() && traces.side(other) == traces.side(id))
        attachMeasured(traces[other], offered, ofLaunch_[indexOf(other)]);
    }
  }
  for (const TraceId id : traces.ids()) addSamples(traces[id], id);
}

void MeasuredKernels::addSamples(const Trace& trace, TraceId id) {
  // With fewer, a line's share is mostly chance.
  constexpr double kFewestSamples = 100;
  std::map<NameId, std::vector<KernelSample>> byKernel;
  for (const KernelSample& sample : trace.kernelSamples()) byKernel[sample.kernel].push_back(sample);
  if (byKernel.empty()) return;
  Measured& ofLaunch = ofLaunch_[indexOf(id)];
  ofLaunch.resize(trace.launches().size());
  std::map<NameId, std::vector<std::size_t>> launches;
  for (std::size_t i = 0; i < ofLaunch.size(); ++i) launches[trace.launches()[i].name].push_back(i);
  std::map<const MeasuredKernel*, MeasuredKernel*> changeable;
  for (MeasuredKernel& one : all_) changeable[&one] = &one;
  for (auto& [name, samples] : byKernel) {
    const std::vector<std::size_t>& own = launches[name];
    const auto measured = std::ranges::find_if(own, [&](std::size_t i) { return ofLaunch[i] != nullptr; });
    const auto profile = std::make_shared<const SampleProfile>(sampleProfileOf(
        trace, std::move(samples), measured == own.end() ? KernelCounters() : ofLaunch[*measured]->counters));
    if (profile->samples < kFewestSamples) continue;
    MeasuredKernel* unmeasured = nullptr;
    for (const std::size_t i : own) {
      if (ofLaunch[i] != nullptr) {
        changeable.at(ofLaunch[i])->samples = profile;
        continue;
      }
      const KernelRecord* record = trace.findKernel(name);
      if (unmeasured == nullptr && record != nullptr)
        unmeasured = &all_.emplace_back(
            MeasuredKernel{&trace, &trace.launches()[i], EventRef{id, record->medianEvent}, id, 0, {}, profile});
      ofLaunch[i] = unmeasured;
    }
  }
}

std::vector<const MeasuredKernel*> MeasuredKernels::read(const Trace& source, TraceId owner, bool isOpen) {
  std::map<decltype(measuredKeyOf({})), std::pair<MeasuredKernel*, Metrics>> kernels;
  for (const Lane lane : source.storedLanes()) {
    for (std::uint32_t i = 0; source.row(lane.row()).kind == RowKind::MeasuredLaunches && i < lane.size(); ++i) {
      const Event event = source.event(lane.eventAt(i));
      auto& [kernel, metrics] = kernels[measuredKeyOf(source.launchOf(event))];
      if (kernel == nullptr)
        kernel = &all_.emplace_back(MeasuredKernel{
            &source, &source.launchOf(event), isOpen ? std::optional(EventRef{owner, event.id}) : std::nullopt, owner});
      ++kernel->launches;
      for (const Attribute& attribute : source.attributes().of(event.id)) {
        if (attribute.type <= AttributeType::Real)
          metrics.add(source.keyName(attribute.key),
                      attribute.type == AttributeType::Real ? attribute.real : static_cast<double>(attribute.integer));
      }
    }
  }
  for (auto& [key, entry] : kernels) entry.first->counters = countersOf(entry.second);
  Measured ofLaunch(kernels.empty() ? 0 : source.launches().size());
  for (std::size_t i = 0; i < ofLaunch.size(); ++i) {
    if (const auto found = kernels.find(measuredKeyOf(source.launches()[i])); found != kernels.end())
      ofLaunch[i] = found->second.first;
  }
  return ofLaunch;
}

}  // namespace warpline
