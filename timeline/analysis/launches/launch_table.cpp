#include "timeline/analysis/launches/launch_table.h"

#include <algorithm>

#include "timeline/analysis/launches/launch_groups.h"
#include "timeline/base/stable_sort.h"
#include "timeline/base/text.h"
#include "timeline/table/field_catalog.h"
#include "timeline/table/field_sources.h"
#include "timeline/table/report.h"

namespace warpline {
namespace {

constexpr std::string_view kShowOption = "show";

class LaunchTable final : public Table {
 public:
  LaunchTable(const ReportRequest& request, const Job& job)
      : request_(request),
        traces_(request.traces),
        fields_(FieldCatalog::of(*traces_).columnsFor({EventKind::Kernel})) {
    std::vector<const EventField*> chosen;
    for (const std::string_view name : split(request.option(kShowOption), ',')) {
      chosen.push_back(&FieldCatalog::of(*traces_).require(trimmed(name), {EventKind::Kernel}));
      if (std::ranges::count(fields_, chosen.back()) == 0) fields_.push_back(chosen.back());
    }
    for (const EventField* field : fields_) {
      columns_.push_back(field->info);
      // One launch is too little of a run to warn of.
      columns_.back().emphasis = Emphasis::Normal;
      if (std::ranges::count(chosen, field) > 0) columns_.back().shown = Shown::Everywhere;
      sources_.emplace_back(*traces_, *field);
    }
    columns_.front().title = "Kernel";
    if (traces_->size() != 1 || !request.scope.isWhole()) listed_ = list(request.scope, job);
  }

  [[nodiscard]] std::span<const ColumnInfo> columns() const override { return columns_; }
  [[nodiscard]] std::size_t rowCount() const override {
    return listed_ ? listed_->size() : (*traces_)[TraceId{}].kernelsByStart().size();
  }
  [[nodiscard]] RowTarget target(std::size_t row) const override { return {eventAt(row)}; }

  [[nodiscard]] Value cell(std::size_t row, std::size_t column) const override {
    return fields_[column]->value({request_, eventAt(row)});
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
    if (const FieldSources& sources = sources_[column]; sources.size() > 0)
      return fill(Digest::Groups, [&sources](const Trace& /*trace*/, EventRef ref) { return sources.of(ref); });
    if (fields_[column]->dependsOn == DependsOn::Duration)
      return fill(Digest::Numbers, [](const Trace& trace, EventRef ref) { return trace.durationOf(ref.event).ns; });
    if (fields_[column]->dependsOn == DependsOn::Start)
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
    if (traces_->size() > 1) sortByStart(kernels, job);
    return kernels;
  }

  /// Each start is unpacked once, since doing so in every comparison would jump about in all the traces.
  void sortByStart(std::vector<EventRef>& kernels, const Job& job) const {
    using Timed = std::pair<Time, EventRef>;
    std::vector<Timed> timed;
    timed.reserve(kernels.size());
    for (const EventRef kernel : kernels) {
      job.poll(timed.size());
      timed.emplace_back(traces_->spanOf(kernel).start, kernel);
    }
    stableSort(
        std::span(timed), [](const Timed& a, const Timed& b) { return a.first < b.first; }, job);
    std::ranges::transform(timed, kernels.begin(), &Timed::second);
  }

  ReportRequest request_;
  std::shared_ptr<const TraceSet> traces_;
  std::vector<const EventField*> fields_;
  std::vector<ColumnInfo> columns_;
  std::vector<FieldSources> sources_;
  std::optional<std::vector<EventRef>> listed_;
};

}  // namespace

TablePtr launchTable(const ReportRequest& request, const Job& job) {
  if (const std::string_view name = request.option(kGroupByOption); !name.empty())
    return launchGroupTable(request, FieldCatalog::of(*request.traces).require(name, {EventKind::Kernel}), job);
  return std::make_shared<const LaunchTable>(request, job);
}

Report launchReport() {
  return {.command = "launches",
          .summary = "Every kernel launch, with its resources and occupancy",
          .tabulate = launchTable,
          .options = {{kShowOption, "FIELD,…", "Add these fields or arguments as columns"},
                      {kGroupByOption, "FIELD", "Give statistics for each value of this field or argument instead"}},
          .tab = ReportTab{.id = "launches",
                           .title = "Launches",
                           .keys = "Ctrl+2",
                           .whenEmpty = "The trace has no kernels.",
                           .isOffered = hasKernels}};
}

}  // namespace warpline
