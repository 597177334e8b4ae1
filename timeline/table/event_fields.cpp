#include "timeline/table/event_fields.h"

#include <fmt/format.h>

#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "timeline/names/kernel_class.h"
#include "timeline/query/range_families.h"
#include "timeline/query/range_ownership.h"
#include "timeline/query/source_lines.h"
#include "timeline/table/counter_fields.h"
#include "timeline/table/launch_fields.h"

namespace warpline {
namespace {

using Input = const FieldInput&;
using FieldList = std::vector<EventField>;

constexpr EventKinds kAnyKind = EventKinds::all();
constexpr EventKinds kMeasuredKind{EventKind::MeasuredLaunch};
constexpr EventKinds kKernelKind = kMeasuredKind | EventKinds{EventKind::Kernel};
constexpr EventKinds kWorkKinds = kTransferKinds | EventKinds{EventKind::Kernel, EventKind::Graph};
constexpr EventKinds kContextKinds = kWorkKinds | kMeasuredKind | EventKinds{EventKind::Wait};
constexpr EventKinds kGpuKinds = kContextKinds | EventKinds{EventKind::Fault, EventKind::MirroredRange};

std::string exactDuration(Input in) {
  const Duration duration = in.event.duration;
  if (in.kind() == EventKind::Mark || in.kind() == EventKind::MeasuredLaunch) return {};
  if (duration < kMicrosecond) return formatDuration(duration);
  const Duration small = duration < kMillisecond ? kMicrosecond : kMillisecond;
  return formatInUnit(duration, duration < kSecond ? small : kSecond, {1});
}

Value positiveOr(std::int64_t number) { return number > 0 ? Value(number) : Value(); }

Value rowNumber(Input in, RowId row) { return row == RowId::None ? Value() : known(in.trace.row(row).number); }

/// "2 · fluid".
auto placeText(RowKind kind) {
  return [kind](Input in) {
    const RowId row = in.trace.ancestor(in.trace.rowOf(in.event.id), kind);
    std::vector<std::string> parts;
    if (row != RowId::None && in.trace.row(row).number != kUnknown)
      parts.push_back(std::to_string(in.trace.row(row).number));
    if (row != RowId::None && in.trace.row(row).label != NameId::None)
      parts.emplace_back(in.trace.fullName(in.trace.row(row).label));
    return joined(parts, " · ");
  };
}

EventField placeField(std::string_view key, RowKind kind, EventKinds kinds, std::string_view help,
                      std::vector<std::string_view> aliases) {
  return {{key, infoOf(kind).title, ColumnType::Id, Shown::Everywhere, help},
          kinds,
          DependsOn::Row,
          [kind](Input in) { return rowNumber(in, in.trace.ancestor(in.trace.rowOf(in.event.id), kind)); },
          std::move(aliases),
          {PanelSection::Place, {}, placeText(kind)}};
}

FieldList commonFields() {
  using enum ColumnType;
  return {
      {{"short_name", "Name", Name, Shown::Everywhere, "The name without what all kernels of its library share"},
       kAnyKind,
       DependsOn::Name,
       [](Input in) { return std::string(in.trace.shortName(in.event.name)); }},
      {{"name", "Full name", Name, Shown::OnRequest, "The name as the file has it, demangled"},
       kAnyKind,
       DependsOn::Name,
       [](Input in) { return std::string(in.trace.fullName(in.event.name)); }},
      {{"id", "Id", Id, Shown::OnRequest, "Tells it from the other events of its file"},
       kAnyKind,
       DependsOn::Event,
       [](Input in) { return known(indexOf(in.event.id)); }},
      {{"start_ns", "Start", Time, Shown::Everywhere, "On the clock that the open files share"},
       kAnyKind,
       DependsOn::Start,
       [](Input in) { return in.traces.clock(in.traceId).toShared(in.event.start).ns; },
       {"start"},
       {PanelSection::Time}},
      {{"duration_ns", "Duration", Duration, Shown::Everywhere, "From its start to its end"},
       kAnyKind,
       DependsOn::Duration,
       [](Input in) { return in.event.duration.ns; },
       {"dur", "duration"},
       {PanelSection::Key, {}, exactDuration}},
      {{"queued_ns", "Queued", Duration, Shown::Everywhere, "From the end of the launch call to the start on the GPU"},
       kWorkKinds,
       DependsOn::Event,
       [](Input in) {
         const auto queued = queuedTime(in.trace, in.event);
         return queued ? Value(queued->ns) : Value();
       },
       {"queued"},
       {PanelSection::Key, "Queued for"}},
      {{"rank", "Rank", Id, Shown::OnRequest, "The rank of its file"},
       kAnyKind,
       DependsOn::Row,
       [](Input in) { return known(in.trace.facts().rank); }},
  };
}

FieldList placeFields() {
  using enum ColumnType;
  const auto processOf = [](Input in) {
    const EventId call = in.trace.callOf(in.event.id);
    return rowNumber(in, in.trace.row(in.trace.rowOf(call == EventId::None ? in.event.id : call)).process);
  };
  const auto correlationOf = [](Input in) {
    if (in.kind() == EventKind::Call) return positiveOr(in.event.detail);
    const EventId call = in.trace.callOf(in.event.id);
    return call == EventId::None ? Value() : known(in.trace.detailOf(call));
  };
  return {
      {{"process", "Process", Id, Shown::OnRequest, "The id of the process that ran or launched it"},
       kAnyKind,
       DependsOn::Event,
       processOf,
       {"pid"},
       {PanelSection::Place, {}, placeText(RowKind::Process)}},
      placeField("gpu", RowKind::Gpu, kGpuKinds, "The GPU's CUDA ordinal", {"device"}),
      placeField("context", RowKind::Context, kContextKinds, "The id of its CUDA context", {"ctx"}),
      placeField("stream", RowKind::Stream, kWorkKinds, "The id of its stream", {}),
      placeField("thread", RowKind::Thread, kAnyKind - kGpuKinds, "The id of its thread", {"tid"}),
      {{"call_id", "Call id", Id, Shown::OnRequest, "The id of its launch call"},
       kContextKinds,
       DependsOn::Event,
       [](Input in) {
         const EventId call = in.trace.callOf(in.event.id);
         return call == EventId::None ? Value() : known(indexOf(call));
       }},
      {{"correlation", "Correlation id", Id, Shown::OnRequest, "CUPTI's number for a call and what it launched"},
       kContextKinds | EventKinds{EventKind::Call},
       DependsOn::Event,
       correlationOf,
       {},
       {PanelSection::Links}},
  };
}

std::string sharedMemoryText(Input in) {
  const Launch& launch = in.launch();
  if (launch.sharedBytes < 0) return {};
  if (launch.dynamicSharedBytes <= 0) return formatCount(launch.sharedBytes) + " B";
  if (launch.dynamicSharedBytes == launch.sharedBytes) return formatCount(launch.sharedBytes) + " B dynamic";
  return fmt::format("{} B static + {} B dynamic", formatCount(launch.sharedBytes - launch.dynamicSharedBytes),
                     formatCount(launch.dynamicSharedBytes));
}

std::string registerText(Input in) {
  const Launch& launch = in.launch();
  if (launch.registers < 0) return {};
  return formatCount(launch.registers) +
         (launch.localBytes > 0 ? ", and " + formatCount(launch.localBytes) + " B of local memory" : "");
}

/// For the fields of kernels that follow from their Launch.
template <typename ValueOf>
EventField launchField(ColumnInfo info, ValueOf valueOf, std::vector<std::string_view> aliases = {},
                       EventField::Panel panel = {}, std::string_view tooltip = {}) {
  return {info,
          kKernelKind,
          DependsOn::Launch,
          [valueOf](Input in) { return valueOf(in.launch()); },
          std::move(aliases),
          std::move(panel),
          tooltip};
}

FieldList launchFields() {
  using enum ColumnType;
  using L = const Launch&;
  FieldList fields;
  for (const Field<Launch>& field : shapeFields()) {
    EventField& added = fields.emplace_back(launchField(field.info, field.value));
    if (field.info.shown != Shown::ForPeople) continue;
    added.panel.section = PanelSection::Key;
    added.tooltip = field.info.key == "grid" ? "grid {}" : "block {}";
  }
  fields.insert(fields.end(),
                {
                    launchField(
                        {"cluster", "Cluster", Text, Shown::WhenChosen, "The blocks of a cluster, in each dimension"},
                        [](L l) { return l.cluster.volume() > 0 ? Value(formatDim3(l.cluster)) : Value(); }, {},
                        {PanelSection::Key}, "cluster {}"),
                    launchField({"grid_blocks", "Blocks", Count, Shown::WhenChosen, "All blocks of the grid"},
                                [](L l) { return positiveOr(l.grid.volume()); }, {"grid", "blocks"}),
                    launchField({"block_threads", "Threads", Count, Shown::WhenChosen, "All threads of a block"},
                                [](L l) { return positiveOr(l.block.volume()); }, {"block", "threads"}),
                    launchField(
                        {"registers", "Regs", Count, Shown::Everywhere, "Registers per thread"},
                        [](L l) { return known(l.registers); }, {"regs"},
                        {PanelSection::Key, "Registers per thread", registerText}, "{} registers"),
                    launchField({"shared_bytes", "Shared", Bytes, Shown::Everywhere,
                                 "Static and dynamic shared memory per block"},
                                [](L l) { return known(l.sharedBytes); }, {"shared", "smem"},
                                {PanelSection::Key, "Shared memory", sharedMemoryText}),
                    launchField({"dynamic_shared_bytes", "Dynamic shared", Bytes, Shown::WhenChosen,
                                 "Dynamic shared memory per block"},
                                [](L l) { return known(l.dynamicSharedBytes); }),
                    launchField({"carveout_bytes", "Carve-out", Bytes, Shown::WhenChosen,
                                 "The shared memory that the SM was set up with"},
                                [](L l) { return known(l.carveOutBytes); }, {}, {PanelSection::Key}),
                    // A kernel that spills may still report 0, so 0 says nothing.
                    launchField(
                        {"local_bytes", "Local memory", Bytes, Shown::WhenChosen,
                         "Local memory per thread, where the file reports any"},
                        [](L l) { return positiveOr(l.localBytes); }, {}, {}, "{} of local memory"),
                    launchField({"green_context_sms", "Green context SMs", Count, Shown::WhenChosen,
                                 "The SMs of the green context that it ran in"},
                                [](L l) { return positiveOr(l.partitionSms); }, {}, {PanelSection::Key}),
                });
  return fields;
}

FieldList occupancyFields() {
  using enum ColumnType;
  using F = const LaunchFit&;
  const auto field = [](ColumnInfo info, Value (*valueOf)(F), std::vector<std::string_view> aliases = {},
                        std::string_view tooltip = {}) {
    const auto value = [valueOf](Input in) {
      const std::optional<LaunchFit> fit = in.fit();
      return fit ? valueOf(*fit) : Value();
    };
    return EventField{info, kKernelKind, DependsOn::Launch, value, std::move(aliases), {}, tooltip};
  };
  return {
      field({"blocks_per_sm", "Blocks per SM", Count, Shown::OnRequest, "The blocks that fit on an SM at once"},
            [](F fit) { return known(fit.occupancy.blocksPerSm); }),
      field(
          {"occupancy_percent", "Occupancy", Percent, Shown::Everywhere, "Theoretical occupancy of an SM"},
          [](F fit) { return Value(fit.occupancy.percent); }, {"occupancy", "occ"}, "{} theoretical occupancy"),
      field({"waves", "Waves", Number, Shown::Everywhere, "The grid over the blocks that the GPU holds at once"},
            [](F fit) { return fit.waves ? Value(fit.waves->count) : Value(); }),
      field({"grid_occupancy_percent", "Grid allows", Percent, Shown::OnRequest, kGridOccupancyHelp, Emphasis::Warning},
            [](F fit) { return fit.waves ? valueOr(fit.waves->gridPercent) : Value(); }),
      field({"limiters", "Limiters", List, Shown::OnRequest, "The resources that limit the blocks on an SM"},
            [](F fit) { return Value(limiterKeys(fit.occupancy)); }),
      field({"limited_by", "Limited by", List, Shown::ForPeople, "What keeps the kernel from filling the GPU",
             Emphasis::Warning},
            [](F fit) { return Value(limiterLabels(fit)); }),
  };
}

FieldList transferFields() {
  using enum ColumnType;
  const auto end = [](ColumnInfo info, MemoryKind Transfer::*memory, std::int16_t Transfer::*gpu) {
    const auto text = [memory, gpu](Input in) {
      std::vector<std::string> parts;
      if (in.transfer().*memory != MemoryKind::Unknown)
        parts.push_back(exactText(memoryKindValue(in.transfer().*memory)) + " memory");
      if (in.transfer().*gpu >= 0) parts.push_back("GPU " + std::to_string(in.transfer().*gpu));
      return joined(parts, ", ");
    };
    return EventField{info,
                      kTransferKinds,
                      DependsOn::Transfer,
                      [memory](Input in) { return memoryKindValue(in.transfer().*memory); },
                      {},
                      {PanelSection::Key, {}, text}};
  };
  return {
      {{"kind", "Kind", Text, Shown::Everywhere, "Such as kernel, copy, fill, call, range, operator, python or mark"},
       kAnyKind,
       DependsOn::Name,
       [](Input in) { return std::string(kKindKeys.at(indexOf(in.kind()))); }},
      {{"bytes", "Bytes", Bytes, Shown::Everywhere, "The size of a copy or fill"},
       kTransferKinds,
       DependsOn::Transfer,
       [](Input in) { return known(in.transfer().bytes); },
       {"size"},
       {PanelSection::Key, "Size",
        [](Input in) { return in.transfer().bytes < 0 ? "" : formatCount(in.transfer().bytes) + " B"; }}},
      {{"bytes_per_second", "Bandwidth", Bandwidth, Shown::WhenChosen, "Its size over its duration"},
       kTransferKinds,
       DependsOn::Event,
       [](Input in) { return valueOr(bandwidthOf(in.transfer().bytes, in.event.duration)); },
       {},
       {PanelSection::Key},
       "{}"},
      end({"source_memory", "From", Text, Shown::Everywhere,
           "The kind of memory that is read, such as pageable or device"},
          &Transfer::source, &Transfer::sourceGpu),
      end({"target_memory", "To", Text, Shown::Everywhere, "The kind of memory that is written"}, &Transfer::target,
          &Transfer::targetGpu),
  };
}

FieldList otherFields() {
  using enum ColumnType;
  const auto ofWait = [](std::string_view key, std::string_view title, std::string_view help,
                         std::int64_t Wait::*number) {
    return EventField{{key, title, Id, Shown::WhenChosen, help},
                      {EventKind::Wait},
                      DependsOn::Event,
                      [number](Input in) { return known(in.trace.waitOf(in.event).*number); },
                      {},
                      {PanelSection::Key}};
  };
  const auto depthOf = [](Input in) {
    const LaneList lanes = in.trace.lanesOf(in.trace.rowOf(in.event.id));
    const auto endsBefore = [&](const LaneRecord& lane) { return lane.events.last <= indexOf(in.event.id); };
    return known(lanes.columns->lanes.part(lanes.numbers).partitionPoint(endsBefore));
  };
  const auto endOf = [](Input in) { return in.traces.clock(in.traceId).toShared(in.event.start) + in.event.duration; };
  return {
      ofWait("wait_stream", "Stream", "The stream that waits, or is waited for by the host", &Wait::stream),
      ofWait("awaited_event", "Waits for event", "The id of the CUDA event that is waited for", &Wait::event),
      ofWait("awaited_stream", "Waits for stream", "The stream on which that event was recorded", &Wait::awaitedStream),
      {{"graph", "Graph id", Id, Shown::WhenChosen, "The id of a graph that was recorded whole"},
       {EventKind::Graph},
       DependsOn::Event,
       [](Input in) { return known(in.event.detail); },
       {},
       {PanelSection::Key}},
      {{"depth", "Depth", Count, Shown::Everywhere, "How deep it is nested on its row, from 0"},
       kRangeKinds,
       DependsOn::Event,
       depthOf},
      {{"end_ns", "End", Time, Shown::OnRequest, "Its start and its duration"},
       kAnyKind,
       DependsOn::Event,
       [endOf](Input in) { return endOf(in).ns; },
       {"end"},
       {PanelSection::Time,
        {},
        [endOf](Input in) { return in.kind() == EventKind::Mark ? "" : formatTime(endOf(in)); }}},
      {{"file", "File", Id, Shown::OnRequest, "Its place among the open files, from 0"},
       kAnyKind,
       DependsOn::Row,
       [](Input in) { return known(indexOf(in.traceId)); }},
  };
}

/// What kernels are colored and grouped by, beyond their names.
FieldList purposeFields() {
  using enum ColumnType;
  return {
      {{"range", "Range", Text, Shown::WhenChosen, "The innermost range that it was launched in"},
       kWorkKinds,
       DependsOn::Event,
       [](Input in) {
         return textOr(RangeFamilies::of(in.trace).title(RangeOwnership::of(in.trace).launchingRangeOf(in.event.id)));
       }},
      {{"class", "Class", Key, Shown::WhenChosen, "What its name says that it does, such as attention or reduction"},
       kKernelKind,
       DependsOn::Name,
       [](Input in) {
         return std::string(kKernelClassKeys.at(indexOf(in.trace.traitsOf(in.event.name).kernelClass)));
       }},
  };
}

FieldList sourceFields() {
  using enum ColumnType;
  const auto field = [](ColumnInfo info, Value (*valueOf)(const StackFrame&)) {
    return EventField{info, kWorkKinds, DependsOn::Event,
                      [valueOf](Input in) { return valueOf(sourceLinesOf(in.trace, Job()).of(in.event.id)); }};
  };
  return {
      field({"source_file", "Source file", Text, Shown::WhenChosen, "The file of the user's own code that launched it"},
            [](const StackFrame& frame) { return textOr(frame.file); }),
      field({"line", "Line", Id, Shown::WhenChosen, "The line in that file"},
            [](const StackFrame& frame) { return positiveOr(frame.line); }),
      field({"source_function", "Source function", Text, Shown::WhenChosen, "The function of that line"},
            [](const StackFrame& frame) { return textOr(frame.function); }),
  };
}

}  // namespace

std::vector<EventField> builtInFields() {
  FieldList fields;
  for (const auto part : {commonFields, placeFields, launchFields, occupancyFields, transferFields, otherFields,
                          counterFields, sourceFields, purposeFields})
    std::ranges::move(part(), std::back_inserter(fields));
  return fields;
}

std::optional<Duration> queuedTime(const Trace& trace, const Event& work) {
  const EventId call = trace.callOf(work.id);
  if (call == EventId::None || !trace.clocksAgree()) return std::nullopt;
  return std::max(work.start - trace.event(call).end(), Duration{});
}

Value memoryKindValue(MemoryKind kind) {
  return kind == MemoryKind::Unknown ? Value() : Value(std::string(kMemoryKindNames.at(indexOf(kind))));
}

}  // namespace warpline
