#pragma once

#include <optional>
#include <vector>

#include "timeline/table/event_field.h"

namespace warpline {

/// Numbers what a field's value follows from, through all traces: events with one number have one value. Whoever reads
/// the field for millions of events keeps an answer for each number.
class FieldSources {
 public:
  FieldSources(const TraceSet& traces, const EventField& field);

  /// The numbers lie below this. It is 0 for a field that may differ for every event, which then has no numbers.
  [[nodiscard]] std::size_t size() const { return first_.back(); }
  /// For an event of one of the field's kinds.
  [[nodiscard]] std::size_t of(EventRef event) const;

 private:
  const TraceSet* traces_;
  const EventField* field_;
  /// Of each trace, and then the end.
  std::vector<std::size_t> first_{0};
};

/// What `convert` makes of a field's value, worked out once for each of the field's sources. One thread at a time.
template <typename Result>
class FieldMemo {
 public:
  /// The field must be one of the request's traces.
  FieldMemo(ReportRequest request, const EventField& field, std::function<Result(const Value&)> convert)
      : request_(std::move(request)),
        field_(&field),
        sources_(*request_.traces, field),
        convert_(std::move(convert)),
        known_(sources_.size()) {}

  [[nodiscard]] const EventField& field() const { return *field_; }
  /// For an event of one of the field's kinds.
  [[nodiscard]] Result operator()(EventRef event) {
    if (known_.empty()) return convert_(field_->value({request_, event}));
    std::optional<Result>& result = known_[sources_.of(event)];
    if (!result) result = convert_(field_->value({request_, event}));
    return *result;
  }

 private:
  ReportRequest request_;
  const EventField* field_;
  FieldSources sources_;
  std::function<Result(const Value&)> convert_;
  std::vector<std::optional<Result>> known_;
};

}  // namespace warpline
