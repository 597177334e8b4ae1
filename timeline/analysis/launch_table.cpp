#include "timeline/analysis/launch_table.h"

#include "timeline/analysis/event_facts.h"
#include "timeline/analysis/launch_fields.h"
#include "timeline/model/cancellable_sort.h"

namespace warpline {
namespace {

/// What the cells of one row are made from.
struct Kernel {
  const TraceSet& traces;
  const Trace& trace;
  TraceId traceId;
  Event event;
  const Launch& launch;
  const std::optional<LaunchFit>& fit;

  [[nodiscard]] Value numberOf(RowKind kind) const {
    return known(trace.row(trace.ancestor(trace.rowOf(event.id), kind)).number);
  }
  [[nodiscard]] Value process() const {
    const EventId call = trace.callOf(event.id);
    const RowId process = trace.row(trace.rowOf(call == EventId::None ? event.id : call)).process;
    return process == RowId::None ? Value() : known(trace.row(process).number);
  }
};

/// Whether a column's value follows from the launch configuration alone.
enum class Varies : std::uint8_t { ByEvent, ByLaunch };

struct LaunchField : Field<Kernel> {
  Varies varies = Varies::ByEvent;
};

std::vector<LaunchField> launchFields() {
  using enum ColumnType;
  using K = const Kernel&;
  std::vector<LaunchField> fields;
  const auto add = [&](Varies varies, const std::vector<Field<Kernel>>& more) {
    for (const Field<Kernel>& field : more) fields.push_back({field, varies});
  };
  add(Varies::ByLaunch,
      {
          {{"short_name", "Kernel", Name}, [](K k) { return std::string(k.trace.shortName(k.event.name)); }},
          {{"name", "Full name", Name, Shown::OnRequest},
           [](K k) { return std::string(k.trace.fullName(k.event.name)); }},
      });
  add(Varies::ByEvent,
      {
          {{"id", "Id", Id, Shown::OnRequest}, [](K k) { return known(indexOf(k.event.id)); }},
          {{"start_ns", "Start", Time}, [](K k) { return k.traces.clock(k.traceId).toShared(k.event.start).ns; }},
          {{"duration_ns", "Duration", Duration}, [](K k) { return k.event.duration.ns; }},
          {{"queued_ns", "Queued", Duration, Shown::Everywhere,
            "From the end of the launch call to the kernel's start"},
           [](K k) {
             const auto queued = queuedTime(k.trace, k.event);
             return queued ? Value(queued->ns) : Value();
           }},
          {{"rank", "Rank", Id, Shown::OnRequest}, [](K k) { return known(k.trace.facts().rank); }},
          {{"process", "Process", Id, Shown::OnRequest}, [](K k) { return k.process(); }},
          {{"gpu", "GPU", Id}, [](K k) { return k.numberOf(RowKind::Gpu); }},
          {{"context", "Context", Id}, [](K k) { return k.numberOf(RowKind::Context); }},
          {{"stream", "Stream", Id}, [](K k) { return k.numberOf(RowKind::Stream); }},
          {{"call_id", "Call id", Id, Shown::OnRequest},
           [](K k) {
             const EventId call = k.trace.callOf(k.event.id);
             return call == EventId::None ? Value() : known(indexOf(call));
           }},
          {{"correlation", "Correlation id", Id, Shown::OnRequest},
           [](K k) {
             const EventId call = k.trace.callOf(k.event.id);
             return call == EventId::None ? Value() : known(k.trace.event(call).detail);
           }},
      });
  for (const Field<Launch>& field : shapeFields()) {
    add(Varies::ByLaunch, {{field.info, [value = field.value](K k) { return value(k.launch); }}});
  }
  add(Varies::ByLaunch,
      {
          {{"registers", "Regs", Count}, [](K k) { return known(k.launch.registers); }},
          {{"shared_bytes", "Shared", Bytes}, [](K k) { return known(k.launch.sharedBytes); }},
          {{"blocks_per_sm", "Blocks per SM", Count, Shown::OnRequest},
           [](K k) { return k.fit ? known(k.fit->occupancy.blocksPerSm) : Value(); }},
          {{"occupancy_percent", "Occupancy", Percent, Shown::Everywhere, "Theoretical occupancy of an SM"},
           [](K k) { return k.fit ? Value(k.fit->occupancy.percent) : Value(); }},
          {{"waves", "Waves", Number, Shown::Everywhere, "The grid over the blocks that the GPU holds at once"},
           [](K k) { return k.fit && k.fit->waves ? Value(k.fit->waves->count) : Value(); }},
          {{"grid_occupancy_percent", "Grid allows", Percent, Shown::OnRequest, kGridOccupancyHelp},
           [](K k) { return k.fit && k.fit->waves ? valueOr(k.fit->waves->gridPercent) : Value(); }},
          {{"limiters", "Limiters", List, Shown::OnRequest},
           [](K k) { return k.fit ? Value(limiterKeys(k.fit->occupancy)) : Value(); }},
          {{"limited_by", "Limited by", List, Shown::ForPeople},
           [](K k) { return k.fit ? Value(limiterLabels(*k.fit)) : Value(); }},
      });
  return fields;
}

class LaunchTable final : public Table {
 public:
  LaunchTable(const Question& question, const Job& job) : traces_(question.traces), fields_(launchFields()) {
    for (const LaunchField& field : fields_) columns_.push_back(field.info);
    for (const TraceId id : traces_->ids()) {
      firstFit_.push_back(fits_.size());
      for (const Launch& launch : (*traces_)[id].launches())
        fits_.push_back(fitOf((*traces_)[id], launch, question.assumedGpu));
    }
    if (traces_->size() != 1 || !question.scope.isWhole()) listed_ = list(question.scope, job);
  }

  [[nodiscard]] std::span<const ColumnInfo> columns() const override { return columns_; }
  [[nodiscard]] std::size_t rowCount() const override {
    return listed_ ? listed_->size() : (*traces_)[TraceId{}].kernelsByStart().size();
  }
  [[nodiscard]] RowTarget target(std::size_t row) const override { return {eventAt(row)}; }

  [[nodiscard]] Value cell(std::size_t row, std::size_t column) const override {
    const EventRef ref = eventAt(row);
    const Trace& trace = (*traces_)[ref.trace];
    const Event event = trace.event(ref.event);
    return fields_[column].value({*traces_, trace, ref.trace, event, trace.launchOf(event),
                                  fits_[firstFit_[indexOf(ref.trace)] + event.detail]});
  }

  Digest digest(std::size_t column, std::size_t first, std::span<std::int64_t> digests) const override {
    const auto fill = [&](Digest kind, auto digestOf) {
      const std::span<const EventId> stored =
          (*traces_)[TraceId{}].kernelsByStart().slice(listed_ ? 0 : first, listed_ ? 0 : digests.size());
      for (std::size_t i = 0; i < digests.size(); ++i) {
        const EventRef ref = listed_ ? (*listed_)[first + i] : EventRef{TraceId{}, stored[i]};
        digests[i] = static_cast<std::int64_t>(digestOf((*traces_)[ref.trace], ref));
      }
      return kind;
    };
    const std::string_view key = columns_[column].key;
    if (fields_[column].varies == Varies::ByLaunch) {
      return fill(Digest::Groups, [this](const Trace& trace, EventRef ref) {
        return firstFit_[indexOf(ref.trace)] + trace.detailOf(ref.event);
      });
    }
    if (key == "gpu" || key == "context" || key == "stream") {
      return fill(Digest::Groups, [this](const Trace& trace, EventRef ref) {
        return indexOf(trace.rowOf(ref.event)) * traces_->size() + indexOf(ref.trace);
      });
    }
    if (key == "duration_ns")
      return fill(Digest::Numbers, [](const Trace& trace, EventRef ref) { return trace.durationOf(ref.event).ns; });
    if (key == "start_ns")
      return fill(Digest::Numbers,
                  [this](const Trace& /*trace*/, EventRef ref) { return traces_->spanOf(ref).start.ns; });
    return Digest::None;
  }

 private:
  [[nodiscard]] EventRef eventAt(std::size_t row) const {
    return listed_ ? (*listed_)[row] : EventRef{TraceId{}, (*traces_)[TraceId{}].kernelsByStart()[row]};
  }

  [[nodiscard]] std::vector<EventRef> list(const Scope& scope, const Job& job) const {
    std::vector<EventRef> kernels;
    for (const ScopedEvents& events : resolveScope(*traces_, scope, job)) {
      const std::span<const EventKind> kinds = events.trace().nameKinds();
      mergeByStart(events.parts(RowKind::Stream), [&](std::uint32_t /*part*/, const Event& event) {
        job.poll(indexOf(event.id));
        if (kinds[indexOf(event.name)] == EventKind::Kernel && events.admits(event.id))
          kernels.push_back({events.id(), event.id});
      });
    }
    const auto startsEarlier = [this](EventRef a, EventRef b) {
      return traces_->spanOf(a).start < traces_->spanOf(b).start;
    };
    if (traces_->size() > 1) stableSort(std::span(kernels), startsEarlier, job);
    return kernels;
  }

  std::shared_ptr<const TraceSet> traces_;
  std::vector<LaunchField> fields_;
  std::vector<ColumnInfo> columns_;
  /// For the launches of all traces in a row.
  std::vector<std::optional<LaunchFit>> fits_;
  std::vector<std::size_t> firstFit_;
  std::optional<std::vector<EventRef>> listed_;
};

}  // namespace

TablePtr launchTable(const Question& question, const Job& job) {
  return std::make_shared<const LaunchTable>(question, job);
}

}  // namespace warpline
