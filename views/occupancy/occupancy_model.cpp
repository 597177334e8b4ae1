#include "views/occupancy/occupancy_model.h"

#include "timeline/table/counter_fields.h"
#include "timeline/table/launch_fit.h"

namespace warpline {
namespace {

std::optional<ComputeCapability> capabilityOf(const OccupancyInputs& inputs) {
  return inputs.gpu ? std::optional(inputs.gpu->capability) : std::nullopt;
}

}  // namespace

std::optional<OccupancyInputs> occupancyInputsOf(const ReportRequest& request, EventRef event) {
  const Trace& trace = (*request.traces)[event.trace];
  if (!hasLaunch(trace.kindOf(event.event))) return std::nullopt;
  const Launch& launch = trace.launchOf(trace.event(event.event));
  const std::optional<BlockNeeds> needs = blockNeedsOf(launch);
  if (!needs) return std::nullopt;
  const KernelRecord* traced = trace.findKernel(launch.name);
  const std::optional<JudgedKernel> counters = judgedKernelOf(request, event);
  const bool spills =
      launch.localBytes > 0 || (counters && std::ranges::count(counters->verdict.reasons, SlowCause::LocalMemory,
                                                               &KernelVerdict::Reason::cause) > 0);
  return OccupancyInputs{limitsOf(trace.gpus()[indexOf(launch.gpu)], request.assumedGpu),
                         *needs,
                         gridNeedsOf(trace, launch),
                         trace.traitsOf(launch.name).isLibraryKernel,
                         traced == nullptr ? 0 : percentOf(traced->durations.total, trace.facts().totals.kernelTime),
                         spills};
}

void OccupancyModel::load(const OccupancyInputs& recorded) {
  recorded_ = recorded;
  reset();
}

void OccupancyModel::reset() {
  inputs_ = recorded_;
  work_ = threadsOf(recorded_.needs, recorded_.grid);
  set(recorded_);
}

void OccupancyModel::set(const OccupancyInputs& inputs) {
  const bool isOtherWork = inputs.needs.threads == inputs_.needs.threads && inputs.grid.blocks != inputs_.grid.blocks;
  if (isOtherWork) work_ = threadsOf(inputs.needs, inputs.grid);
  inputs_ = inputs;
  // What the driver chose or found holds for the recorded launch alone.
  BlockNeeds needs = inputs.needs;
  needs.carveOutBytes = recorded_.needs.carveOutBytes;
  const bool isRecordedBlock = needs == recorded_.needs && capabilityOf(inputs) == capabilityOf(recorded_);
  inputs_.needs.carveOutBytes = isRecordedBlock ? recorded_.needs.carveOutBytes : std::nullopt;
  if (isRecordedBlock) inputs_.gpu = recorded_.gpu;
  Q_EMIT changed();
}

void OccupancyModel::setKnob(Knob knob, int value) {
  if (valueOf(inputs_.needs, knob) == value) return;
  OccupancyInputs next = inputs_;
  next.needs = withKnob(next.needs, knob, value);
  if (knob == Knob::Threads) next.grid = gridFor(next.grid, work_, value);
  const bool isRecordedBlock =
      std::ranges::all_of(std::array{Knob::Threads, Knob::Registers, Knob::SharedBytes},
                          [&](Knob k) { return valueOf(next.needs, k) == valueOf(recorded_.needs, k); });
  next.grid.maxActiveClusters = isRecordedBlock ? recorded_.grid.maxActiveClusters : 0;
  set(next);
}

bool OccupancyModel::isChanged() const {
  return inputs_.needs != recorded_.needs || inputs_.grid != recorded_.grid ||
         capabilityOf(inputs_) != capabilityOf(recorded_);
}

}  // namespace warpline
