#include "timeline/analysis/idle/idle_table.h"

#include <fmt/format.h>

#include "timeline/analysis/gaps/gap_explanation.h"
#include "timeline/analysis/idle/gpu_profile.h"
#include "timeline/base/units.h"
#include "timeline/table/report.h"

namespace warpline {
namespace {

struct IdleRow {
  IdleCause cause = IdleCause::Unknown;
  std::string subject;
  Duration total;
  std::int64_t count = 0;
  /// Its span is that of the longest piece, or of the gap.
  RowTarget target;
  std::optional<std::size_t> parent;

  [[nodiscard]] TimeRange longest() const { return target.span.value_or(TimeRange()); }
  void add(const IdleRow& more) {
    total += more.total;
    count += more.count;
    if (more.longest().length() > longest().length()) target = more.target;
  }
};

class IdleRows {
 public:
  IdleRows(const ReportRequest& request, const Job& job)
      : traces_(request.traces), profiles_(profileGpus(request, job)) {
    for (const GpuProfile& profile : *profiles_) {
      total_ += profile.idle.total();
      wall_ += profile.wall.total();
    }
  }

  [[nodiscard]] std::string note() const {
    if (total_.ns == 0) return {};
    return fmt::format("{} idle for {}, {} of the time from the first kernel to the last.",
                       profiles_->size() > 1 ? "Added up, the GPUs were" : "The GPU was", formatDuration(total_),
                       formatPercent(percentOf(total_, wall_)));
  }

  [[nodiscard]] std::vector<IdleRow> subjects() const {
    std::map<std::pair<IdleCause, std::string>, IdleRow> merged;
    for (const GpuProfile& profile : *profiles_) {
      for (const auto& [key, subject] : profile.subjects) {
        const Cost& cost = subject.cost;
        const IdleRow row = rowOf(profile, {cost.longest, subject.cause, cost.example}, cost.total, cost.count);
        if (const auto [entry, isNew] = merged.try_emplace({row.cause, row.subject}, row); !isNew)
          entry->second.add(row);
      }
    }
    return largestFirst(merged);
  }

  [[nodiscard]] static std::vector<IdleRow> causes(const std::vector<IdleRow>& subjects) {
    std::map<IdleCause, IdleRow> merged;
    for (const IdleRow& row : subjects) merged.try_emplace(row.cause, IdleRow{row.cause}).first->second.add(row);
    return largestFirst(merged);
  }

  [[nodiscard]] std::vector<IdleRow> gaps() const {
    std::vector<IdleRow> rows;
    for (const GpuProfile& profile : *profiles_) {
      for (const GpuProfile::LongGap& gap : profile.longestGaps)
        rows.push_back(
            rowOf(profile, {gap.span, gap.longestPiece.cause, gap.longestPiece.evidence}, gap.span.length(), 1));
    }
    std::ranges::stable_sort(rows, std::greater<>(), &IdleRow::total);
    rows.resize(std::min(rows.size(), kLongestGapsKept));
    return rows;
  }

  /// The fields with these keys, in this order.
  [[nodiscard]] std::vector<Field<IdleRow>> fields(std::initializer_list<std::string_view> keys) const {
    using enum ColumnType;
    using R = const IdleRow&;
    const auto gpuOf = [traces = traces_](R r) { return (*traces)[r.target.gpu->trace].row(r.target.gpu->row).number; };
    const std::vector<Field<IdleRow>> all{
        {{"name", "Cause", Name},
         [](R r) { return r.subject.empty() ? std::string(infoOf(r.cause).title) : r.subject; }},
        {{"cause", "Cause", Text}, [](R r) { return std::string(infoOf(r.cause).key); }},
        {{"subject", "In", Name}, [](R r) { return r.subject; }},
        {{"share_percent", "Of idle time", Share}, [total = total_](R r) { return percentOf(r.total, total); }},
        {{"total_ns", "Idle", Duration}, [](R r) { return r.total.ns; }},
        {{"count", "Times", Count}, [](R r) { return r.count; }},
        {{"max_ns", "Longest", Duration, Shown::Everywhere, "The longest unbroken stretch"},
         [](R r) { return r.longest().length().ns; }},
        {{"gpu", "GPU", Id}, [gpuOf](R r) { return known(gpuOf(r)); }},
        {{"rank", "Rank", Id, Shown::OnRequest},
         [traces = traces_](R r) { return known((*traces)[r.target.gpu->trace].facts().rank); }},
        {{"start_ns", "Start", Time}, [](R r) { return r.longest().start.ns; }},
        {{"meaning", "Meaning", Text, Shown::ForPeople, {}, Emphasis::Dim},
         [](R r) { return std::string(r.subject.empty() ? infoOf(r.cause).meaning : ""); }},
    };
    std::vector<Field<IdleRow>> chosen;
    for (const std::string_view key : keys)
      chosen.push_back(*std::ranges::find(all, key, [](const Field<IdleRow>& field) { return field.info.key; }));
    return chosen;
  }

 private:
  [[nodiscard]] IdleRow rowOf(const GpuProfile& profile, const IdlePiece& piece, Duration total,
                              std::int64_t count) const {
    return {piece.cause,
            subjectOf((*traces_)[profile.gpu.trace], piece.cause, piece.evidence),
            total,
            count,
            {.span = traces_->clock(profile.gpu.trace).toShared(piece.span), .gpu = profile.gpu, .cause = piece.cause}};
  }

  template <typename Key>
  static std::vector<IdleRow> largestFirst(const std::map<Key, IdleRow>& merged) {
    std::vector<IdleRow> rows;
    rows.reserve(merged.size());
    for (const auto& entry : merged) rows.push_back(entry.second);
    std::ranges::stable_sort(rows, std::greater<>(), &IdleRow::total);
    return rows;
  }

  std::shared_ptr<const TraceSet> traces_;
  GpuProfiles profiles_;
  Duration total_;
  Duration wall_;
};

}  // namespace

TablePtr idleTable(const ReportRequest& request, const Job& job) {
  const IdleRows rows(request, job);
  return makeTable(rows.fields({"cause", "share_percent", "total_ns", "count", "max_ns", "meaning"}),
                   IdleRows::causes(rows.subjects()), rows.note());
}

TablePtr idleSubjectTable(const ReportRequest& request, const Job& job) {
  const IdleRows rows(request, job);
  return makeTable(rows.fields({"cause", "subject", "share_percent", "total_ns", "count", "max_ns"}), rows.subjects(),
                   rows.note());
}

TablePtr gapTable(const ReportRequest& request, const Job& job) {
  const IdleRows rows(request, job);
  return makeTable(rows.fields({"rank", "gpu", "start_ns", "total_ns", "cause", "subject"}), rows.gaps());
}

TablePtr idleTree(const ReportRequest& request, const Job& job) {
  const IdleRows source(request, job);
  const std::vector<IdleRow> subjects = source.subjects();
  std::vector<IdleRow> rows = IdleRows::causes(subjects);
  for (IdleRow subject : subjects) {
    subject.parent = std::ranges::find(rows, subject.cause, &IdleRow::cause) - rows.begin();
    rows.push_back(std::move(subject));
  }
  const std::size_t heading = rows.size();
  for (IdleRow gap : source.gaps()) {
    if (rows.size() == heading) rows.push_back({.subject = "The longest gaps"});
    rows[heading].add(gap);
    rows[heading].target.cause.reset();
    gap.subject = "At " + formatDuration(Duration{gap.longest().start.ns}) + ": " + gap.subject;
    gap.parent = heading;
    rows.push_back(std::move(gap));
  }
  return makeTable(source.fields({"name", "share_percent", "total_ns", "count", "max_ns", "meaning"}), std::move(rows),
                   source.note());
}

Report idleReport() {
  return {.command = "idle",
          .by = "cause",
          .summary = "Why the GPU was idle",
          .tabulate = idleTable,
          .tab = ReportTab{.id = "idle",
                           .title = "Idle",
                           .keys = "Ctrl+8",
                           .whenEmpty = "No GPU was idle between two kernels.",
                           .tabulate = idleTree,
                           .isOffered = hasKernels},
          .isJudgment = true};
}

Report idleSubjectReport() {
  return {.command = "idle", .by = "subject", .tabulate = idleSubjectTable, .isJudgment = true};
}

Report gapReport() { return {.command = "idle", .by = "gap", .tabulate = gapTable, .isJudgment = true}; }

}  // namespace warpline
