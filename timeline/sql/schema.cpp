#include "timeline/sql/schema.h"

#include "timeline/analysis/summary/row_tables.h"
#include "timeline/sql/argument_relation.h"
#include "timeline/table/field_catalog.h"
#include "timeline/table/table_writer.h"

namespace warpline {
namespace {

/// What the relations of events have in common.
struct Source {
  Source(const ReportRequest& asked, const Job& job)
      : request(asked), scope(resolveScope(*asked.traces, asked.scope, job)) {}

  ReportRequest request;
  std::vector<ScopedEvents> scope;
};

class EventRelation final : public Relation {
 public:
  EventRelation(std::string_view name, std::shared_ptr<const Source> source, std::initializer_list<RowKind> rows,
                EventKinds kinds)
      : name_(name),
        source_(std::move(source)),
        kinds_(kinds),
        fields_(FieldCatalog::of(*source_->request.traces).columnsFor(kinds)) {
    // The schema is the same for every trace, and programs may count on the places of its columns.
    std::erase_if(fields_, [](const EventField* field) {
      return field->info.shown == Shown::ForPeople || field->dependsOn == DependsOn::Attribute;
    });
    std::stable_partition(fields_.begin(), fields_.end(),
                          [](const EventField* field) { return field->info.shown != Shown::WhenChosen; });
    for (const EventField* field : fields_) columns_.push_back(field->info);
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
        : relation_(relation), source_(*relation.source_), filter_(filter), parts_(relation.parts_) {
      if (!filter.file) return;
      const auto fileOf = [](const Part& part) { return std::int64_t{indexOf(part.trace)}; };
      parts_ = {std::ranges::lower_bound(parts_, *filter.file, {}, fileOf),
                std::ranges::upper_bound(parts_, *filter.file, {}, fileOf)};
    }

    bool next() override {
      for (;;) {
        for (; ids_.empty(); parts_ = parts_.subspan(1)) {
          if (parts_.empty()) return false;
          enter(parts_.front());
        }
        const auto id = idAt<EventId>(ids_.first++);
        const ScopedEvents& events = source_.scope[indexOf(trace_)];
        if (!relation_.kinds_.contains(events.trace().kindOf(id)) || !events.admits(id)) continue;
        row_.emplace(source_.request, EventRef{trace_, id});
        return true;
      }
    }
    [[nodiscard]] Value value(std::size_t column) const override { return relation_.fields_[column]->of(*row_); }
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
      const ClockMap& clock = source_.request.traces->clock(trace_);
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
    std::optional<FieldInput> row_;
  };

  std::string_view name_;
  std::shared_ptr<const Source> source_;
  EventKinds kinds_;
  std::vector<const EventField*> fields_;
  std::vector<ColumnInfo> columns_;
  std::vector<Part> parts_;
};

class TableRelation final : public Relation {
 public:
  TableRelation(std::string name, TablePtr table)
      : name_(std::move(name)), table_(std::move(table)), taken_(wholeTable(*table_, TableFormat::Json).columns) {
    for (const std::size_t column : taken_) columns_.push_back(table_->columns()[column]);
  }

  [[nodiscard]] std::string_view name() const override { return name_; }
  [[nodiscard]] std::span<const ColumnInfo> columns() const override { return columns_; }
  [[nodiscard]] std::unique_ptr<RowCursor> open(const RowFilter& /*filter*/) const override {
    return std::make_unique<Cursor>(*this);
  }

 private:
  class Cursor final : public RowCursor {
   public:
    explicit Cursor(const TableRelation& relation) : relation_(relation) {}
    bool next() override { return ++rows_ <= relation_.table_->rowCount(); }
    [[nodiscard]] Value value(std::size_t column) const override {
      Value cell = relation_.table_->cell(rows_ - 1, relation_.taken_[column]);
      // Where programs get a span, its ends are the same.
      const auto* span = std::get_if<ValueSpan>(&cell);
      if (span == nullptr) return cell;
      return span->empty() ? Value() : Value(span->highest);
    }
    [[nodiscard]] std::int64_t key() const override { return static_cast<std::int64_t>(rows_); }

   private:
    const TableRelation& relation_;
    std::size_t rows_ = 0;
  };

  std::string name_;
  TablePtr table_;
  std::vector<std::size_t> taken_;
  std::vector<ColumnInfo> columns_;
};

}  // namespace

std::unique_ptr<const Relation> relationOf(std::string name, TablePtr table) {
  return std::make_unique<TableRelation>(std::move(name), std::move(table));
}

std::vector<std::unique_ptr<const Relation>> relationsOf(const ReportRequest& request, const Job& job) {
  const auto source = std::make_shared<const Source>(request, job);
  std::vector<std::unique_ptr<const Relation>> relations;
  const auto add = [&](std::string_view name, std::initializer_list<RowKind> rows, EventKinds kinds) {
    relations.push_back(std::make_unique<EventRelation>(name, source, rows, kinds));
  };
  add("kernels", {RowKind::Stream}, {EventKind::Kernel});
  add("copies", {RowKind::Stream}, kTransferKinds);
  add("calls", {RowKind::Calls}, {EventKind::Call});
  add("ranges", {RowKind::Ranges, RowKind::Operators, RowKind::Python, RowKind::Marks}, kRangeKinds);
  relations.push_back(relationOf("threads", threadTable(request)));
  relations.push_back(relationOf("gpus", gpuTable(request)));
  relations.push_back(argumentRelation(request, job));
  return relations;
}

}  // namespace warpline
