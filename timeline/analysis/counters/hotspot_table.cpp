#include <fmt/format.h>

#include <cmath>

#include "timeline/analysis/counters/counter_table.h"
#include "timeline/base/text.h"
#include "timeline/counters/measured_kernels.h"

namespace warpline {
namespace {

struct SampledKernel {
  std::shared_ptr<const SampleProfile> samples;
  EventRef example;
  Duration time;
};

struct Hotspot {
  SampledKernel kernel;
  const HotLine* line = nullptr;

  [[nodiscard]] double time() const { return kernel.time.real() * line->percent / 100; }
};

std::vector<SampledKernel> sampledKernelsOf(const ReportRequest& request, const Job& job) {
  const MeasuredKernels& measured = MeasuredKernels::of(*request.traces);
  std::vector<SampledKernel> kernels;
  std::map<const SampleProfile*, std::size_t> positions;
  for (const ScopedEvents& events : resolveScope(*request.traces, request.scope, job)) {
    if (events.trace().kernelSamples().empty()) continue;
    events.forEachInShard(RowKind::Stream, {}, job, [&](const Event& kernel) {
      const MeasuredKernel* own =
          events.trace().kindOf(kernel.name) == EventKind::Kernel ? measured.find(events.id(), kernel.detail) : nullptr;
      if (own == nullptr || own->samples == nullptr) return;
      const auto [position, isNew] = positions.try_emplace(own->samples.get(), kernels.size());
      if (isNew) kernels.push_back({own->samples, {events.id(), kernel.id}});
      kernels[position->second].time = addSaturating(kernels[position->second].time, kernel.duration);
    });
  }
  return kernels;
}

std::string describeHotspots(const TraceSet& traces, const std::vector<SampledKernel>& kernels) {
  if (kernels.empty())
    return "No kernel of the scope has samples. To get them, use “warpline record --kernel-samples -- COMMAND”.";
  std::string note =
      "A line's share is of its kernel's samples, from all launches. A wait counts for the line that causes it, where "
      "the code is known.";
  const Duration longest = std::ranges::max(kernels, {}, &SampledKernel::time).time;
  for (const SampledKernel& kernel : kernels) {
    const SharedName name = traces.nameOf(kernel.example);
    if (kernel.time > longest / 10 && !kernel.samples->hasLines() && !traces.traitsOf(name).isLibraryKernel)
      return fmt::format("{} “{}” has no lines. {}", note, oneLine(traces.shortName(name), 60), kHowToGetLines);
  }
  return note;
}

TablePtr hotspotTable(const ReportRequest& request, const Job& job) {
  // A smaller share is a few samples.
  constexpr double kLeastPercent = 0.5;
  const std::vector<SampledKernel> kernels = sampledKernelsOf(request, job);
  std::vector<Hotspot> rows;
  for (const SampledKernel& kernel : kernels) {
    for (const HotLine& line : kernel.samples->lines) {
      if (line.percent >= kLeastPercent) rows.push_back({kernel, &line});
    }
  }
  std::ranges::stable_sort(rows, std::greater<>(), &Hotspot::time);
  const std::shared_ptr<const TraceSet> traces = request.traces;
  using enum ColumnType;
  using H = const Hotspot&;
  const auto lineOf = [](const StackFrame& place) { return place.line > 0 ? known(place.line) : Value(); };
  return makeTable<Hotspot>(
      {{{"short_name", "Kernel", Name},
        [traces](H h) { return std::string(traces->shortName(traces->nameOf(h.kernel.example))); }},
       {{"name", "Full name", Name, Shown::OnRequest},
        [traces](H h) { return std::string(traces->fullName(traces->nameOf(h.kernel.example))); }},
       {{"place", "Line", Text, Shown::ForPeople},
        [](H h) { return h.line->place.line > 0 ? h.line->place.place() : std::string("(no lines)"); }},
       {{"source_file", "File", Text, Shown::OnRequest}, [](H h) { return textOr(h.line->place.file); }},
       {{"line", "Number", Id, Shown::OnRequest}, [lineOf](H h) { return lineOf(h.line->place); }},
       {{"share_percent", "Of the kernel", Share}, [](H h) { return h.line->percent; }},
       {{"total_ns", "Time", ColumnType::Duration, Shown::Everywhere, "That share of the kernel's time"},
        [](H h) { return h.time(); }},
       {{"reason", "Why", Paragraph}, [](H h) { return h.line->describeReasons(); }},
       {{"waiting_line", "Seen at", Id, Shown::OnRequest},
        [lineOf](H h) { return lineOf(h.line->waitsAt.value_or(h.line->place)); }},
       {{"samples", "Samples", Count, Shown::OnRequest},
        [](H h) { return known(std::llround(h.kernel.samples->samples * h.line->percent / 100)); }}},
      std::move(rows), describeHotspots(*traces, kernels));
}

}  // namespace

Report hotspotReport() {
  return {.command = "hotspots",
          .summary = "The lines within kernels that take their time, and why",
          .tabulate = hotspotTable};
}

}  // namespace warpline
