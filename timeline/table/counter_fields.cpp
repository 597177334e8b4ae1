#include "timeline/table/counter_fields.h"

#include <algorithm>

#include "timeline/base/text.h"
#include "timeline/table/launch_fit.h"

namespace warpline {

JudgedKernel judge(const MeasuredKernel& measured, const Trace& trace, const Launch& launch,
                   std::optional<ComputeCapability> assumedGpu) {
  KernelShape shape{launch.grid.volume(), launch.block.volume(), gridNeedsOf(trace, launch).smCount,
                    measured.counters.theoreticalOccupancy};
  shape.isOfLibrary = trace.traitsOf(launch.name).isLibraryKernel;
  const std::string_view fullName = trace.fullName(launch.name);
  shape.takesDoubles = containsAny(fullName.substr(std::min(fullName.find_first_of("<("), fullName.size())),
                                   {"double", "Double", "float64", "f64"});
  if (const std::optional<LaunchFit> fit = fitOf(trace, launch, assumedGpu); fit && fit->occupancy.blocksPerSm > 0) {
    const double theoretical = shape.theoreticalOccupancy.value_or(fit->occupancy.percent);
    shape.theoreticalOccupancy = theoretical;
    if (fit->waves) {
      shape.waves = fit->waves->count;
      shape.possibleOccupancy = std::max(std::min(fit->waves->gridPercent.value_or(theoretical), theoretical),
                                         theoretical / fit->occupancy.blocksPerSm);
    }
  }
  const NameId name = launch.name;
  const std::string_view tracedName = trace.findKernel(name) == nullptr ? "" : trace.fullName(name);
  return {&measured, shape, judgeKernel(measured.counters, shape, measured.samples.get()), std::string(tracedName)};
}

namespace {

std::optional<JudgedKernel> judgedInput(const FieldInput& in) {
  const MeasuredKernel* measured =
      hasLaunch(in.kind()) ? MeasuredKernels::of(in.traces).find(in.traceId, in.event.detail) : nullptr;
  return measured == nullptr ? std::nullopt : std::optional(judge(*measured, in.trace, in.launch(), in.assumedGpu));
}

}  // namespace

std::optional<JudgedKernel> judgedKernelOf(const ReportRequest& request, EventRef event) {
  return judgedInput({request, event});
}

std::vector<Field<JudgedKernel>> counterColumns() {
  using enum ColumnType;
  using K = const JudgedKernel&;
  const auto figure = [](std::optional<double> KernelCounters::*member) {
    return [member](K k) { return valueOr(k.counters().*member); };
  };
  const auto throughput = [](std::optional<Throughput> KernelCounters::*member) {
    return [member](K k) {
      const std::optional<Throughput>& busiest = k.counters().*member;
      return busiest ? Value(busiest->percent) : Value();
    };
  };
  return {
      {{"bound", "Bound", Text, Shown::Everywhere,
        "What limits the kernel by its counters: compute, memory or latency"},
       [](K k) { return textOr(kKernelBoundKeys.at(indexOf(k.verdict.bound))); }},
      {{"causes", "Causes", Key, Shown::Everywhere,
        "What its counters show to slow it down, such as uncoalesced or divergence", Emphasis::Warning},
       [](K k) { return k.verdict.causeKeys(); },
       [](K k) { return k.shape.isOfLibrary ? Emphasis::Dim : Emphasis::Warning; }},
      {{"compute_percent", "Compute", Percent, Shown::Everywhere,
        "Measured: the busiest unit that computes, as a share of its peak"},
       throughput(&KernelCounters::compute)},
      {{"memory_percent", "Memory", Percent, Shown::Everywhere,
        "Measured: the busiest of DRAM, L2 and L1, as a share of its peak"},
       throughput(&KernelCounters::memory)},
      {{"achieved_occupancy_percent", "Achieved occupancy", Percent, Shown::Everywhere,
        "Measured: the warps on an SM that has any, as a share of the most that it can hold"},
       figure(&KernelCounters::achievedOccupancy)},
      {{"dram_percent", "DRAM", Percent, Shown::OnRequest, "Measured: the share of DRAM bandwidth"},
       figure(&KernelCounters::dramPercent)},
      {{"used_bytes_percent", "Bytes used", Percent, Shown::OnRequest,
        "Measured: how much of the sectors that its global loads and stores touch they use"},
       [](K k) { return valueOr(k.counters().usedBytesPercent()); }},
      {{"bank_conflict_percent", "Bank conflicts", Percent, Shown::OnRequest,
        "Measured: the passes through L1 and shared memory that bank conflicts have added"},
       figure(&KernelCounters::conflictPercent)},
      {{"active_threads", "Active threads", Number, Shown::OnRequest,
        "Measured: the threads of a warp that take part in an instruction, of 32"},
       figure(&KernelCounters::activeThreads)},
      {{"local_traffic_percent", "Local traffic", Percent, Shown::OnRequest,
        "Measured: the share of local memory in its local and global traffic"},
       figure(&KernelCounters::localPercent)},
  };
}

std::vector<EventField> counterFields() {
  std::vector<EventField> fields;
  for (const Field<JudgedKernel>& column : counterColumns()) {
    const auto value = [ofKernel = column.value](const FieldInput& in) {
      const std::optional<JudgedKernel> kernel = judgedInput(in);
      return kernel ? ofKernel(*kernel) : Value();
    };
    EventField& field = fields.emplace_back(
        EventField{column.info, {EventKind::Kernel, EventKind::MeasuredLaunch}, DependsOn::Launch, value});
    field.info.shown = Shown::WhenChosen;
    if (field.info.key == "bound") field.tooltip = "{}-bound";
    if (field.info.key == "achieved_occupancy_percent") field.aliases = {"achieved"};
  }
  return fields;
}

}  // namespace warpline
