#include "timeline/sql/argument_relation.h"

#include <algorithm>

#include "timeline/base/text.h"
#include "timeline/table/field_catalog.h"
#include "timeline/table/table_writer.h"

namespace warpline {
namespace {

constexpr auto kArgumentColumns = std::to_array<ColumnInfo>({{"file", "File", ColumnType::Id},
                                                             {"id", "Id", ColumnType::Id},
                                                             {"key", "Key", ColumnType::Text},
                                                             {"value", "Value", ColumnType::Any}});

/// A stack is a list of frames, and lists are JSON text.
Value argumentValue(const Attribute& attribute) {
  if (attribute.type != AttributeType::Stack) return valueOf(attribute);
  std::vector<std::string> frames;
  std::ranges::transform(split(attribute.text, '\n'), std::back_inserter(frames), jsonString);
  return "[" + joined(frames, ", ") + "]";
}

class ArgumentCursor final : public RowCursor {
 public:
  ArgumentCursor(std::span<const ScopedEvents> scope, const RowFilter& filter) : scope_(scope) {
    if (filter.file)
      scope_ = *filter.file >= 0 && *filter.file < std::ssize(scope) ? scope.subspan(*filter.file, 1) : scope.first(0);
    const auto within = [](std::int64_t id) {
      return static_cast<std::uint32_t>(std::clamp<std::int64_t>(id, 0, indexOf(EventId::None)));
    };
    if (filter.id) wanted_ = {within(*filter.id), within(*filter.id + 1)};
    run_ = {wanted_.first, wanted_.first};
  }

  bool next() override {
    for (++position_; position_ >= attributes_.size(); position_ = 0) {
      if (!nextEvent()) return false;
      attributes_ = trace().attributes().of(event_);
    }
    return true;
  }

  [[nodiscard]] Value value(std::size_t column) const override {
    if (column < 2) return known(column == 0 ? indexOf(scope_.front().id()) : indexOf(event_));
    return column == 2 ? Value(std::string(trace().keyName(attributes_[position_].key)))
                       : argumentValue(attributes_[position_]);
  }

  [[nodiscard]] std::int64_t key() const override {
    return static_cast<std::int64_t>((std::uint64_t{indexOf(scope_.front().id())} << 32 | indexOf(event_)) << 16 ^
                                     position_);
  }

 private:
  [[nodiscard]] const Trace& trace() const { return scope_.front().trace(); }

  bool nextEvent() {
    while (!scope_.empty()) {
      if (run_.empty()) run_ = trace().attributes().firstRunIn({run_.last, wanted_.last});
      if (run_.empty()) {
        scope_ = scope_.subspan(1);
        run_ = {wanted_.first, wanted_.first};
      } else if (event_ = idAt<EventId>(run_.first++); scope_.front().takes(event_)) {
        return true;
      }
    }
    return false;
  }

  std::span<const ScopedEvents> scope_;
  IndexRange wanted_{0, indexOf(EventId::None)};
  /// The events of the first trace of `scope_` that come next.
  IndexRange run_;
  EventId event_ = EventId::None;
  std::vector<Attribute> attributes_;
  std::size_t position_ = 0;
};

class ArgumentRelation final : public Relation {
 public:
  ArgumentRelation(const ReportRequest& request, const Job& job)
      : traces_(request.traces), scope_(resolveScope(*traces_, request.scope, job)) {}

  [[nodiscard]] std::string_view name() const override { return "arguments"; }
  [[nodiscard]] std::span<const ColumnInfo> columns() const override { return kArgumentColumns; }
  [[nodiscard]] std::unique_ptr<RowCursor> open(const RowFilter& filter) const override {
    return std::make_unique<ArgumentCursor>(scope_, filter);
  }

 private:
  std::shared_ptr<const TraceSet> traces_;
  std::vector<ScopedEvents> scope_;
};

}  // namespace

std::unique_ptr<const Relation> argumentRelation(const ReportRequest& request, const Job& job) {
  return std::make_unique<ArgumentRelation>(request, job);
}

}  // namespace warpline
