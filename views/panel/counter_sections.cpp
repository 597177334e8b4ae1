#include "views/panel/counter_sections.h"

#include <cmath>

#include "timeline/base/units.h"
#include "views/common/qt_text.h"
#include "views/theme/small_parts.h"
#include "views/theme/theme.h"

namespace warpline {
namespace {

BarList::Bar percentBar(const QString& label, double percent, bool isMarked) {
  return {label,
          {{percent / 100, isMarked ? currentTheme().accent : currentTheme().neutral}},
          toQt(formatPercent(percent))};
}

/// Whole powers of ten around two values. A chart's own units are then logarithms.
Axis logarithmicAxis(double least, double most, const std::function<std::string(double)>& labelOf) {
  Axis axis{std::floor(std::log10(least) - 0.1), std::ceil(std::log10(most) + 0.1), {}};
  const int decades = static_cast<int>(axis.highest - axis.lowest);
  for (int i = 0; i <= decades; i += 1 + decades / 6)
    axis.ticks.push_back({axis.lowest + i, toQt(labelOf(std::pow(10, axis.lowest + i)))});
  return axis;
}

ChartData rooflineChart(const RooflinePoint& point) {
  const double ridge = point.peakFlopsPerSecond / point.peakBytesPerSecond;
  ChartData chart{.x = logarithmicAxis(std::min(point.flopsPerByte, ridge / 4), std::max(point.flopsPerByte, ridge * 2),
                                       formatNumber)};
  const double lowestRoof = std::pow(10, chart.x.lowest) * point.peakBytesPerSecond;
  chart.y = logarithmicAxis(std::min(point.flopsPerSecond, lowestRoof), point.peakFlopsPerSecond, formatFlopRate);
  const double top = std::log10(point.peakFlopsPerSecond);
  chart.line = {{chart.x.lowest, std::log10(lowestRoof)}, {std::log10(ridge), top}, {chart.x.highest, top}};
  chart.marker = {std::log10(point.flopsPerByte), std::log10(point.flopsPerSecond)};
  chart.describe = [point](QPointF /*at*/) {
    return toQt("The kernel does " + formatFlopRate(point.flopsPerSecond) + ", at " + formatNumber(point.flopsPerByte) +
                " FLOP for each byte of DRAM traffic. The roof is " + formatBandwidth(point.peakBytesPerSecond) +
                " and " + formatFlopRate(point.peakFlopsPerSecond) +
                " in FP32. Tensor cores and 16-bit arithmetic are not counted.");
  };
  return chart;
}

}  // namespace

VerdictSection::VerdictSection(Session& session)
    : FoldSection("verdict", "What limits this kernel",
                  "A verdict from the hardware counters of launches with this configuration."),
      session_(session),
      verdict_(makeParagraph()),
      gain_(makeLinkLabel()),
      bars_(new BarList("Throughput and occupancy")) {
  verdict_->setObjectName("kernel-verdict");
  gain_->setObjectName("kernel-gain");
  gain_->setWordWrap(true);
  gain_->setMinimumWidth(1);
  setTone(gain_, Tone::Dim);
  bars_->setToolTip(plainTip(
      "Compute and memory are each the busiest of their units, as a share of its peak. Achieved occupancy is the warps "
      "that were on a busy SM, and theoretical occupancy those that fit, both as a share of the most that it can "
      "hold."));
  add({verdict_, gain_, bars_});
  hide();
  connect(gain_, &QLabel::linkActivated, this, [this, &session] { session.tryChanges(fix_); });
}

void VerdictSection::showKernel(const std::optional<JudgedKernel>& kernel) {
  setVisible(kernel.has_value());
  if (!kernel) return;
  const KernelVerdict& verdict = kernel->verdict;
  const KernelCounters& counters = kernel->counters();
  const bool canBeFixed = !verdict.reasons.empty() && !kernel->shape.isOfLibrary;
  verdict_->setText(toProse(verdict.text));
  setTone(verdict_, canBeFixed ? Tone::Caution : Tone::Normal);
  const std::optional<double> factor = canBeFixed ? verdict.reasons.front().factor : std::nullopt;
  gain_->setVisible(factor.has_value());
  if (factor) {
    const std::vector<SharedName> names = namesWhere(session_.traces(), [&](const Trace& trace, NameId name) {
      return trace.kindOf(name) == EventKind::Kernel && trace.fullName(name) == kernel->tracedName;
    });
    if (!names.empty())
      fix_ = {{ChangeKind::Kernel, names, quotedName(session_.traces().shortName(names.front())), *factor}};
    gain_->setText("It could then be up to " + toQt(describeSpeedup(*factor)) + ". " +
                   (kernel->tracedName.empty() ? "" : linkMarkup("predict", "What would the run gain?")));
  }
  std::vector<BarList::Bar> bars;
  const auto addBar = [&bars](const QString& label, std::optional<double> percent, bool isMarked = false) {
    if (percent) bars.push_back(percentBar(label, *percent, isMarked));
  };
  if (counters.compute) addBar("Compute", counters.compute->percent, verdict.bound == KernelBound::Compute);
  if (counters.memory) addBar("Memory", counters.memory->percent, verdict.bound == KernelBound::Memory);
  addBar("Achieved occupancy", counters.achievedOccupancy);
  addBar("Theoretical", kernel->shape.theoreticalOccupancy);
  bars_->setBars(std::move(bars));
}

CounterSection::CounterSection()
    : FoldSection("counters", "Counters", "What the GPU's hardware counters have measured inside this kernel."),
      facts_(new FactGrid("counter-facts")),
      stallTitle_(makeLabel("What its warps wait for", Tone::Dim)),
      stalls_(new BarList("Stall reasons")),
      rooflineTitle_(makeLabel("Roofline, by FLOP per byte of DRAM traffic", Tone::Dim)),
      roofline_(new Chart("Roofline", 130)),
      origin_(makeParagraph({}, Tone::Dim)) {
  stalls_->setToolTip(plainTip("Shares of a warp's time. They matter only while few instructions are issued."));
  roofline_->setFocusPolicy(Qt::NoFocus);
  origin_->setObjectName("counter-origin");
  add({facts_, stallTitle_, stalls_, rooflineTitle_, roofline_, origin_});
  hide();
}

void CounterSection::showKernel(const std::optional<JudgedKernel>& kernel) {
  setVisible(kernel && kernel->measured->launches > 0);
  if (!kernel) return;
  const KernelCounters& counters = kernel->counters();
  std::vector<Fact> facts;
  if (counters.nanoseconds)
    facts.push_back({"Measured duration", formatDuration(*counters.nanoseconds), std::nullopt, false,
                     "The mean duration of a launch, as the counters have it"});
  for (const Field<JudgedKernel>& column : counterColumns()) {
    const std::string text =
        column.info.shown == Shown::OnRequest ? displayText(column.value(*kernel), column.info.type) : "";
    if (!text.empty())
      facts.push_back({std::string(column.info.title), text, std::nullopt, false, std::string(column.info.help)});
  }
  facts_->setFacts(std::move(facts));
  std::vector<BarList::Bar> bars;
  const SampleProfile* samples = kernel->measured->samples.get();
  for (const StallShare& stall : counters.stalls.empty() && samples != nullptr ? samples->reasons : counters.stalls) {
    if (stall.percent >= 1) bars.push_back(percentBar(toQt(stall.title), stall.percent, false));
  }
  stallTitle_->setVisible(!bars.empty());
  stalls_->setBars(std::move(bars));
  rooflineTitle_->setVisible(counters.roofline.has_value());
  roofline_->setVisible(counters.roofline.has_value());
  if (counters.roofline) roofline_->setData(rooflineChart(*counters.roofline));
  std::string origin = "Measured in " + formatCount(kernel->measured->launches, "launch");
  if (!kernel->measured->source->hasTimeline()) {
    origin += " by Nsight Compute, which by default locks the clocks and empties the caches.";
  } else {
    origin +=
        counters.stalls.empty() && samples == nullptr ? ". Stall reasons take more launches, or --counters=full." : ".";
  }
  origin_->setText(toQt(origin));
}

}  // namespace warpline
