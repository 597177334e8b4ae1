#include "timeline/analysis/launches/launch_table.h"

#include "timeline/base/stable_sort.h"
#include "timeline/table/event_fields.h"

namespace warpline {
namespace {

class LaunchTable final : public Table {
 public:
  LaunchTable(const ReportRequest& request, const Job& job)
      : traces_(request.traces), fields_(kernelEventFields()), fits_(request) {
    for (const EventField& field : fields_) columns_.push_back(field.info);
    if (traces_->size() != 1 || !request.scope.isWhole()) listed_ = list(request.scope, job);
  }

  [[nodiscard]] std::span<const ColumnInfo> columns() const override { return columns_; }
  [[nodiscard]] std::size_t rowCount() const override {
    return listed_ ? listed_->size() : (*traces_)[TraceId{}].kernelsByStart().size();
  }
  [[nodiscard]] RowTarget target(std::size_t row) const override { return {eventAt(row)}; }

  [[nodiscard]] Value cell(std::size_t row, std::size_t column) const override {
    return fields_[column].value({*traces_, fits_, eventAt(row)});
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
    if (fields_[column].goesByLaunch) {
      return fill(Digest::Groups, [this](const Trace& trace, EventRef ref) {
        return fits_.numberOf(ref.trace, trace.detailOf(ref.event));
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
  std::vector<EventField> fields_;
  std::vector<ColumnInfo> columns_;
  LaunchFits fits_;
  std::optional<std::vector<EventRef>> listed_;
};

}  // namespace

TablePtr launchTable(const ReportRequest& request, const Job& job) {
  return std::make_shared<const LaunchTable>(request, job);
}

}  // namespace warpline
