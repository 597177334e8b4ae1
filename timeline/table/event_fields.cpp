#include "timeline/table/event_fields.h"

#include "timeline/table/event_facts.h"
#include "timeline/table/launch_fields.h"

namespace warpline {
namespace {

using E = const ListedEvent&;
using Fields = std::vector<Field<ListedEvent>>;

const Launch& launchOf(E e) { return e.trace.launchOf(e.event); }
const std::optional<LaunchFit>& fitOf(E e) { return e.fits.of(e.traceId, e.event.detail); }
Value numberOf(E e, RowId row) { return row == RowId::None ? Value() : known(e.trace.row(row).number); }

auto ancestor(RowKind kind) {
  return [kind](E e) { return numberOf(e, e.trace.ancestor(e.trace.rowOf(e.event.id), kind)); };
}

Value processOf(E e) {
  const EventId call = e.trace.callOf(e.event.id);
  return numberOf(e, e.trace.row(e.trace.rowOf(call == EventId::None ? e.event.id : call)).process);
}

Fields nameFields(std::string_view title) {
  using enum ColumnType;
  return {
      {{"short_name", title, Name}, [](E e) { return std::string(e.trace.shortName(e.event.name)); }},
      {{"name", "Full name", Name, Shown::OnRequest}, [](E e) { return std::string(e.trace.fullName(e.event.name)); }}};
}

Fields timeFields() {
  using enum ColumnType;
  return {{{"id", "Id", Id, Shown::OnRequest}, [](E e) { return known(indexOf(e.event.id)); }},
          {{"start_ns", "Start", Time}, [](E e) { return e.traces.clock(e.traceId).toShared(e.event.start).ns; }},
          {{"duration_ns", "Duration", Duration}, [](E e) { return e.event.duration.ns; }}};
}

Fields ownerFields() {
  using enum ColumnType;
  return {{{"rank", "Rank", Id, Shown::OnRequest}, [](E e) { return known(e.trace.facts().rank); }},
          {{"process", "Process", Id, Shown::OnRequest}, processOf}};
}

Fields queueFields() {
  using enum ColumnType;
  return {
      {{"queued_ns", "Queued", Duration, Shown::Everywhere, "From the end of the launch call to the kernel's start"},
       [](E e) {
         const auto queued = queuedTime(e.trace, e.event);
         return queued ? Value(queued->ns) : Value();
       }}};
}

Fields gpuFields() {
  using enum ColumnType;
  const auto ofCall = [](auto valueOf) {
    return [valueOf](E e) {
      const EventId call = e.trace.callOf(e.event.id);
      return call == EventId::None ? Value() : known(valueOf(e.trace.event(call)));
    };
  };
  return {
      {{"gpu", "GPU", Id}, ancestor(RowKind::Gpu)},
      {{"context", "Context", Id}, ancestor(RowKind::Context)},
      {{"stream", "Stream", Id}, ancestor(RowKind::Stream)},
      {{"call_id", "Call id", Id, Shown::OnRequest}, ofCall([](const Event& call) { return indexOf(call.id); })},
      {{"correlation", "Correlation id", Id, Shown::OnRequest}, ofCall([](const Event& call) { return call.detail; })}};
}

Fields resourceFields() {
  using enum ColumnType;
  Fields fields;
  for (const Field<Launch>& field : shapeFields())
    fields.push_back({field.info, [value = field.value](E e) { return value(launchOf(e)); }});
  const auto ofFit = [](auto valueOf) {
    return [valueOf](E e) { return fitOf(e) ? Value(valueOf(*fitOf(e))) : Value(); };
  };
  using F = const LaunchFit&;
  fields.insert(
      fields.end(),
      {
          {{"registers", "Regs", Count}, [](E e) { return known(launchOf(e).registers); }},
          {{"shared_bytes", "Shared", Bytes}, [](E e) { return known(launchOf(e).sharedBytes); }},
          {{"blocks_per_sm", "Blocks per SM", Count, Shown::OnRequest},
           ofFit([](F fit) { return known(fit.occupancy.blocksPerSm); })},
          {{"occupancy_percent", "Occupancy", Percent, Shown::Everywhere, "Theoretical occupancy of an SM"},
           ofFit([](F fit) { return fit.occupancy.percent; })},
          {{"waves", "Waves", Number, Shown::Everywhere, "The grid over the blocks that the GPU holds at once"},
           ofFit([](F fit) { return fit.waves ? Value(fit.waves->count) : Value(); })},
          {{"grid_occupancy_percent", "Grid allows", Percent, Shown::OnRequest, kGridOccupancyHelp},
           ofFit([](F fit) { return fit.waves ? valueOr(fit.waves->gridPercent) : Value(); })},
          {{"limiters", "Limiters", List, Shown::OnRequest}, ofFit([](F fit) { return limiterKeys(fit.occupancy); })},
          {{"limited_by", "Limited by", List, Shown::ForPeople}, ofFit(limiterLabels)},
      });
  return fields;
}

Fields closingFields() {
  using enum ColumnType;
  return {{{"end_ns", "End", Time, Shown::OnRequest},
           [](E e) { return (e.traces.clock(e.traceId).toShared(e.event.start) + e.event.duration).ns; }},
          {{"file", "File", Id, Shown::OnRequest, "Its place among the open files, from 0"},
           [](E e) { return known(indexOf(e.traceId)); }}};
}

std::vector<EventField> concatenated(std::initializer_list<Fields> groups) {
  std::vector<EventField> fields;
  for (const Fields& group : groups) {
    for (const Field<ListedEvent>& field : group) fields.push_back({field});
  }
  return fields;
}

}  // namespace

LaunchFits::LaunchFits(const ReportRequest& request) {
  for (const TraceId id : request.traces->ids()) {
    const Trace& trace = (*request.traces)[id];
    first_.push_back(fits_.size());
    for (const Launch& launch : trace.launches()) fits_.push_back(fitOf(trace, launch, request.assumedGpu));
  }
}

std::vector<EventField> kernelEventFields() {
  const Fields names = nameFields("Kernel");
  const Fields resources = resourceFields();
  std::vector<EventField> fields =
      concatenated({names, timeFields(), queueFields(), ownerFields(), gpuFields(), resources, closingFields()});
  for (EventField& field : fields) {
    const auto isIt = [&](const Field<ListedEvent>& other) { return other.info.key == field.info.key; };
    field.goesByLaunch = std::ranges::any_of(names, isIt) || std::ranges::any_of(resources, isIt);
  }
  return fields;
}

std::vector<EventField> transferEventFields() {
  using enum ColumnType;
  const Fields own{
      {{"kind", "Kind", Text},
       [](E e) { return std::string(e.trace.kindOf(e.event.name) == EventKind::Copy ? "copy" : "fill"); }},
      {{"bytes", "Bytes", Bytes}, [](E e) { return known(e.trace.transferOf(e.event).bytes); }},
      {{"source_memory", "From", Text}, [](E e) { return memoryKindValue(e.trace.transferOf(e.event).source); }},
      {{"target_memory", "To", Text}, [](E e) { return memoryKindValue(e.trace.transferOf(e.event).target); }}};
  return concatenated(
      {nameFields("Operation"), timeFields(), queueFields(), ownerFields(), gpuFields(), own, closingFields()});
}

std::vector<EventField> callEventFields() {
  using enum ColumnType;
  const Fields own{{{"thread", "Thread", Id}, ancestor(RowKind::Thread)},
                   {{"correlation", "Correlation id", Id},
                    [](E e) { return e.event.detail == 0 ? Value() : known(e.event.detail); }}};
  return concatenated({nameFields("Call"), timeFields(), ownerFields(), own, closingFields()});
}

std::vector<EventField> rangeEventFields() {
  using enum ColumnType;
  const auto kindOf = [](E e) -> std::string {
    const EventKind kind = e.trace.kindOf(e.event.name);
    if (kind == EventKind::Operator || kind == EventKind::PythonFrame)
      return kind == EventKind::Operator ? "operator" : "python";
    return kind == EventKind::Mark ? "mark" : "range";
  };
  const auto depthOf = [](E e) {
    const LaneList lanes = e.trace.lanesOf(e.trace.rowOf(e.event.id));
    const auto endsBefore = [&](const LaneRecord& lane) { return lane.events.last <= indexOf(e.event.id); };
    return known(lanes.columns->lanes.part(lanes.numbers).partitionPoint(endsBefore));
  };
  const Fields own{{{"thread", "Thread", Id}, ancestor(RowKind::Thread)},
                   {{"kind", "Kind", Text}, kindOf},
                   {{"depth", "Depth", Count}, depthOf}};
  return concatenated({nameFields("Range"), timeFields(), ownerFields(), own, closingFields()});
}

Value memoryKindValue(MemoryKind kind) {
  return kind == MemoryKind::Unknown ? Value() : Value(std::string(kMemoryKindNames.at(indexOf(kind))));
}

}  // namespace warpline
