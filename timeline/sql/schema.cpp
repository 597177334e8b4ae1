#include "timeline/sql/schema.h"

#include "timeline/analysis/summary/row_tables.h"

namespace warpline {
namespace {

/// What the relations of events have in common.
struct Source {
  Source(const ReportRequest& request, const Job& job)
      : traces(request.traces), scope(resolveScope(*traces, request.scope, job)), fits(request) {}

  std::shared_ptr<const TraceSet> traces;
  std::vector<ScopedEvents> scope;
  LaunchFits fits;
};

class EventRelation final : public Relation {
 public:
  EventRelation(std::string_view name, std::shared_ptr<const Source> source, std::initializer_list<RowKind> rows,
                bool (*takes)(EventKind), std::vector<EventField> fields)
      : name_(name), source_(std::move(source)), takes_(takes), fields_(std::move(fields)) {
    std::erase_if(fields_, [](const EventField& field) { return field.info.shown == Shown::ForPeople; });
    for (const EventField& field : fields_) columns_.push_back(field.info);
    for (const ScopedEvents& events : source_->scope) {
      for (const RowKind kind : rows) {
        for (const LanePart& part : events.parts(kind)) parts_.push_back({events.id(), part});
      }
    }
  }

  [[nodiscard]] std::string_view name() const override { return name_; }
  [[nodiscard]] std::span<const ColumnInfo> columns() const override { return columns_; }
  [[nodiscard]] std::unique_ptr<RowCursor> open(const RowFilter& filter) const override {
    return std::make_unique<Cursor>(*this, filter);
  }

 private:
  struct Part {
    TraceId trace;
    LanePart events;
  };

  class Cursor final : public RowCursor {
   public:
    Cursor(const EventRelation& relation, const RowFilter& filter)
        : relation_(relation), source_(*relation.source_), filter_(filter), parts_(relation.parts_) {}

    bool next() override {
      for (;;) {
        for (; ids_.empty(); parts_ = parts_.subspan(1)) {
          if (parts_.empty()) return false;
          enter(parts_.front());
        }
        const auto id = idAt<EventId>(ids_.first++);
        const ScopedEvents& events = source_.scope[indexOf(trace_)];
        if (!relation_.takes_(events.trace().kindOf(id)) || !events.admits(id)) continue;
        row_.emplace(*source_.traces, source_.fits, EventRef{trace_, id});
        return true;
      }
    }
    [[nodiscard]] Value value(std::size_t column) const override { return relation_.fields_[column].value(*row_); }
    [[nodiscard]] std::int64_t key() const override {
      return std::int64_t{indexOf(trace_)} << 32 | indexOf(row_->event.id);
    }

   private:
    void enter(const Part& part) {
      const Lane& lane = part.events.lane;
      trace_ = part.trace;
      ids_ = {lane.offset() + part.events.events.first, lane.offset() + part.events.events.last};
      const auto narrow = [this](std::int64_t first, std::int64_t last) {
        const IndexRange before = ids_;
        const auto within = [&](std::int64_t id) {
          return static_cast<std::uint32_t>(std::clamp<std::int64_t>(id, before.first, before.last));
        };
        ids_ = {within(first), std::max(within(first), within(last))};
      };
      if (filter_.id) return narrow(*filter_.id, *filter_.id + 1);
      // Going through a clock's drift may round by a nanosecond, and an end is its start and the unscaled duration.
      const ClockMap& clock = source_.traces->clock(trace_);
      const Duration slack{clock.drift == 0 ? 0 : 2};
      const TimeRange starts = clock.toLocal(filter_.starts);
      if (filter_.starts != kAllTime)
        narrow(lane.offset() + lane.firstFrom(starts.start - slack),
               lane.offset() + lane.firstFrom(starts.end + slack));
      if (filter_.earliestEnd == kAllTime.start) return;
      std::uint32_t first = lane.firstFrom(clock.toLocal(filter_.earliestEnd) - slack);
      while (first > 0 && clock.toShared(lane.start(first - 1)) + lane.duration(first - 1) >= filter_.earliestEnd)
        --first;
      narrow(lane.offset() + first, ids_.last);
    }

    const EventRelation& relation_;
    const Source& source_;
    RowFilter filter_;
    std::span<const Part> parts_;
    TraceId trace_{};
    IndexRange ids_;
    std::optional<ListedEvent> row_;
  };

  std::string_view name_;
  std::shared_ptr<const Source> source_;
  bool (*takes_)(EventKind);
  std::vector<EventField> fields_;
  std::vector<ColumnInfo> columns_;
  std::vector<Part> parts_;
};

class SmallRelation final : public Relation {
 public:
  SmallRelation(std::string_view name, TablePtr table) : name_(name), table_(std::move(table)) {}

  [[nodiscard]] std::string_view name() const override { return name_; }
  [[nodiscard]] std::span<const ColumnInfo> columns() const override { return table_->columns(); }
  [[nodiscard]] std::unique_ptr<RowCursor> open(const RowFilter& /*filter*/) const override {
    return std::make_unique<Cursor>(*table_);
  }

 private:
  class Cursor final : public RowCursor {
   public:
    explicit Cursor(const Table& table) : table_(table) {}
    bool next() override { return ++taken_ <= table_.rowCount(); }
    [[nodiscard]] Value value(std::size_t column) const override { return table_.cell(taken_ - 1, column); }
    [[nodiscard]] std::int64_t key() const override { return static_cast<std::int64_t>(taken_); }

   private:
    const Table& table_;
    std::size_t taken_ = 0;
  };

  std::string_view name_;
  TablePtr table_;
};

}  // namespace

std::vector<std::unique_ptr<const Relation>> relationsOf(const ReportRequest& request, const Job& job) {
  const auto source = std::make_shared<const Source>(request, job);
  std::vector<std::unique_ptr<const Relation>> relations;
  const auto add = [&](std::string_view name, std::initializer_list<RowKind> rows, bool (*takes)(EventKind),
                       std::vector<EventField> fields) {
    relations.push_back(std::make_unique<EventRelation>(name, source, rows, takes, std::move(fields)));
  };
  const auto any = [](EventKind /*kind*/) { return true; };
  add(
      "kernels", {RowKind::Stream}, [](EventKind kind) { return kind == EventKind::Kernel; }, kernelEventFields());
  add("copies", {RowKind::Stream}, isTransfer, transferEventFields());
  add("calls", {RowKind::Calls}, any, callEventFields());
  add("ranges", {RowKind::Ranges, RowKind::Operators, RowKind::Python, RowKind::Marks}, any, rangeEventFields());
  relations.push_back(std::make_unique<SmallRelation>("threads", threadTable(request)));
  relations.push_back(std::make_unique<SmallRelation>("gpus", gpuTable(request)));
  return relations;
}

}  // namespace warpline
