#include "timeline/sql/schema.h"

#include <map>

#include "timeline/analysis/summary/row_tables.h"
#include "timeline/base/stable_sort.h"
#include "timeline/sql/argument_relation.h"
#include "timeline/sql/model_fields.h"
#include "timeline/table/field_catalog.h"
#include "timeline/table/table_writer.h"

namespace warpline {
namespace {

/// What the relations of events have in common.
struct Source {
  Source(const ReportRequest& asked, const Job& asking)
      : request(asked), scope(resolveScope(*asked.traces, asked.scope, asking)), job(asking) {}

  ReportRequest request;
  std::vector<ScopedEvents> scope;
  const Job& job;
};

class EventRelation final : public Relation {
 public:
  EventRelation(std::string_view name, std::shared_ptr<const Source> source, std::initializer_list<RowKind> rows,
                EventKinds kinds, std::vector<EventField> appended)
      : name_(name),
        source_(std::move(source)),
        kinds_(kinds),
        appended_(std::move(appended)),
        fields_(FieldCatalog::of(*source_->request.traces).columnsFor(kinds)) {
    // The schema is the same for every trace, and programs may count on the places of its columns.
    std::erase_if(fields_, [](const EventField* field) {
      return field->info.shown == Shown::ForPeople || field->dependsOn == DependsOn::Attribute;
    });
    std::stable_partition(fields_.begin(), fields_.end(),
                          [](const EventField* field) { return field->info.shown != Shown::WhenChosen; });
    fields_.reserve(fields_.size() + appended_.size());
    for (const EventField& field : appended_) fields_.push_back(&field);
    for (const EventField* field : fields_) columns_.push_back(field->info);
    for (const ScopedEvents& events : source_->scope) {
      for (const RowKind kind : rows) {
        for (const LanePart& part : events.parts(kind)) parts_.push_back({events.id(), part});
      }
    }
    byId_ = parts_;
    std::ranges::sort(byId_, {}, [](const Part& part) { return std::pair(part.trace, part.events.lane.offset()); });
  }

  [[nodiscard]] std::string_view name() const override { return name_; }
  [[nodiscard]] std::span<const ColumnInfo> columns() const override { return columns_; }
  [[nodiscard]] std::unique_ptr<RowCursor> open(const RowFilter& filter) const override {
    if (!filter.equal || filter.id || filter.file.value_or(0) < 0) return std::make_unique<Cursor>(*this, filter);
    // One look-up is sooner done by a scan.
    const auto [index, isFirst] = indexes_.try_emplace(filter.equal->first);
    if (isFirst) return std::make_unique<Cursor>(*this, filter);
    if (!index->second) index->second = indexOn(index->first);
    const std::vector<IndexEntry>& entries = *index->second;
    return std::make_unique<IndexCursor>(
        *this,
        std::span<const IndexEntry>(std::ranges::lower_bound(entries, filter.equal->second, {}, &IndexEntry::value),
                                    std::ranges::upper_bound(entries, filter.equal->second, {}, &IndexEntry::value)));
  }

 private:
  struct Part {
    TraceId trace;
    LanePart events;
  };

  struct IndexEntry {
    std::int64_t value;
    EventRef event;
  };

  class EventCursor : public RowCursor {
   public:
    explicit EventCursor(const EventRelation& relation) : relation_(relation) {}
    [[nodiscard]] Value value(std::size_t column) const final { return relation_.fields_[column]->of(*row_); }
    [[nodiscard]] std::int64_t key() const final {
      return std::int64_t{indexOf(row_->traceId)} << 32 | indexOf(row_->event.id);
    }
    [[nodiscard]] EventRef event() const { return {row_->traceId, row_->event.id}; }

   protected:
    [[nodiscard]] const EventRelation& relation() const { return relation_; }
    void moveTo(EventRef event) { row_.emplace(relation_.source_->request, event); }

   private:
    const EventRelation& relation_;
    std::optional<FieldInput> row_;
  };

  class IndexCursor final : public EventCursor {
   public:
    IndexCursor(const EventRelation& relation, std::span<const IndexEntry> entries)
        : EventCursor(relation), entries_(entries) {}
    bool next() override {
      if (entries_.empty()) return false;
      moveTo(entries_.front().event);
      entries_ = entries_.subspan(1);
      return true;
    }

   private:
    std::span<const IndexEntry> entries_;
  };

  class Cursor final : public EventCursor {
   public:
    Cursor(const EventRelation& relation, const RowFilter& filter)
        : EventCursor(relation),
          source_(*relation.source_),
          filter_(filter),
          parts_(filter.id ? relation.byId_ : relation.parts_) {
      if (!filter.file) return;
      const auto fileOf = [](const Part& part) { return std::int64_t{indexOf(part.trace)}; };
      parts_ = {std::ranges::lower_bound(parts_, *filter.file, {}, fileOf),
                std::ranges::upper_bound(parts_, *filter.file, {}, fileOf)};
    }

    bool next() override {
      for (;;) {
        while (ids_.empty()) {
          if (parts_.empty()) return false;
          filter_.id ? enterById(*filter_.id) : enterNext();
        }
        const auto id = idAt<EventId>(ids_.first++);
        const ScopedEvents& events = source_.scope[indexOf(trace_)];
        if (!relation().kinds_.contains(events.trace().kindOf(id)) || !events.admits(id)) continue;
        moveTo({trace_, id});
        return true;
      }
    }

   private:
    /// Takes all parts of the next file.
    void enterById(std::int64_t id) {
      trace_ = parts_.front().trace;
      const std::span<const Part> own(parts_.begin(), std::ranges::upper_bound(parts_, trace_, {}, &Part::trace));
      parts_ = parts_.subspan(own.size());
      const auto part = std::ranges::upper_bound(
          own, id, {}, [](const Part& one) { return std::int64_t{one.events.lane.offset()} + one.events.events.last; });
      if (part != own.end() && id >= part->events.lane.offset() + part->events.events.first)
        ids_ = {static_cast<std::uint32_t>(id), static_cast<std::uint32_t>(id + 1)};
    }

    void enterNext() {
      const Part& part = parts_.front();
      parts_ = parts_.subspan(1);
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

    const Source& source_;
    RowFilter filter_;
    std::span<const Part> parts_;
    TraceId trace_{};
    IndexRange ids_;
  };

  [[nodiscard]] std::vector<IndexEntry> indexOn(std::size_t column) const {
    std::vector<IndexEntry> entries;
    for (Cursor cursor(*this, {}); cursor.next();) {
      source_->job.poll(indexOf(cursor.event().event));
      const Value value = cursor.value(column);
      if (const auto* whole = std::get_if<std::int64_t>(&value)) entries.push_back({*whole, cursor.event()});
    }
    stableSort(
        std::span(entries), [](const IndexEntry& a, const IndexEntry& b) { return a.value < b.value; }, source_->job);
    return entries;
  }

  std::string_view name_;
  std::shared_ptr<const Source> source_;
  EventKinds kinds_;
  /// Fields that the catalog lacks.
  std::vector<EventField> appended_;
  std::vector<const EventField*> fields_;
  std::vector<ColumnInfo> columns_;
  std::vector<Part> parts_;
  std::vector<Part> byId_;
  /// By column. It is empty after the first look-up.
  mutable std::map<std::size_t, std::optional<std::vector<IndexEntry>>> indexes_;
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
  const auto add = [&](std::string_view name, std::initializer_list<RowKind> rows, EventKinds kinds,
                       std::vector<EventField> appended = {}) {
    relations.push_back(std::make_unique<EventRelation>(name, source, rows, kinds, std::move(appended)));
  };
  add("kernels", {RowKind::Stream}, {EventKind::Kernel}, modelFields(request, job));
  add("copies", {RowKind::Stream}, kTransferKinds);
  add("calls", {RowKind::Calls}, {EventKind::Call});
  add("ranges", {RowKind::Ranges, RowKind::Operators, RowKind::Python, RowKind::Marks}, kRangeKinds);
  relations.push_back(relationOf("threads", threadTable(request)));
  relations.push_back(relationOf("gpus", gpuTable(request)));
  relations.push_back(argumentRelation(request, job));
  return relations;
}

}  // namespace warpline
