#include "views/occupancy/occupancy_view.h"

#include <QEvent>
#include <QVBoxLayout>

#include "timeline/analysis/occupancy/occupancy_text.h"
#include "timeline/base/units.h"
#include "timeline/table/launch_fit.h"
#include "views/common/qt_text.h"
#include "views/occupancy/occupancy_widgets.h"
#include "views/theme/small_parts.h"
#include "views/theme/theme.h"

namespace warpline {
namespace {

constexpr int kKibi = 1024;

std::vector<BarList::Bar> limitBars(const GpuLimits& gpu, const Occupancy& occupancy, bool marksLimiters) {
  const Theme& theme = currentTheme();
  std::vector<BarList::Bar> bars;
  for (const auto& [resource, label] : {std::pair(Resource::Registers, "Registers"),
                                        {Resource::SharedMemory, "Shared memory"},
                                        {Resource::Warps, "Warps"},
                                        {Resource::Blocks, "Block limit"},
                                        {Resource::Barriers, "Barriers"}}) {
    const std::optional<int> blocks = occupancy.blocksAllowedBy(resource);
    if (!blocks && resource == Resource::Barriers) continue;
    const bool limits = marksLimiters && occupancy.isLimitedBy(resource) && !occupancy.isFull();
    bars.push_back(
        {label,
         {{1.0 * blocks.value_or(gpu.blocksPerSm) / gpu.blocksPerSm, limits ? theme.caution : theme.neutral}},
         blocks ? QString::number(*blocks) : "any"});
  }
  return bars;
}

/// The value that a point of a knob's chart stands for.
int valueAt(Knob knob, KnobRange range, double x) {
  const int step = knob == Knob::SharedBytes ? kKibi : range.step;
  return std::clamp(qRound(x / step) * step, range.lowest == 0 ? 0 : step, range.highest);
}

Axis axisOf(Knob knob, KnobRange range) {
  Axis axis{0, 1.0 * range.highest, {}};
  const int unit = knob == Knob::SharedBytes ? kKibi : 1;
  int step = knob == Knob::Threads ? 256 : 16;
  while (range.highest / unit > 4 * step) step *= 2;
  for (int value = 0; value < range.highest / unit - step / 2; value += step)
    axis.ticks.push_back({1.0 * value * unit, QString::number(value)});
  axis.ticks.push_back({1.0 * range.highest, QString::number(range.highest / unit) + (unit == 1 ? "" : " KiB")});
  return axis;
}

}  // namespace

OccupancyView::OccupancyView(OccupancyModel& model)
    : model_(model),
      percent_(makeLabel()),
      reset_(makeLinkLabel(linkMarkup("reset", "Reset"))),
      explanation_(makeParagraph()),
      waves_(makeParagraph()),
      limits_(new BarList("Blocks per SM that each resource allows")) {
  percent_->setObjectName("occupancy");
  percent_->setFont(uiFont(8, QFont::DemiBold));
  explanation_->setObjectName("occupancy-explanation");
  waves_->setObjectName("waves");
  reset_->setObjectName("reset");
  reset_->setToolTip("Back to the launch as it was");
  limits_->setToolTip(limits_->accessibleName());
  auto* heading = new QHBoxLayout;
  heading->addWidget(makeHeading("Theoretical occupancy"));
  heading->addStretch();
  heading->addWidget(reset_);
  heading->addSpacing(6);
  heading->addWidget(percent_);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(3);
  column->addLayout(heading);
  for (QWidget* widget : std::initializer_list<QWidget*>{explanation_, waves_, limits_}) column->addWidget(widget);
  knobs_ = {makeKnobRow(Knob::Threads, "Threads per block"), makeKnobRow(Knob::Registers, "Registers per thread"),
            makeKnobRow(Knob::SharedBytes, "Shared bytes per block")};
  connect(reset_, &QLabel::linkActivated, &model, &OccupancyModel::reset);
  connect(&model, &OccupancyModel::changed, this, &OccupancyView::refresh);
}

OccupancyView::KnobRow OccupancyView::makeKnobRow(Knob knob, const QString& title) {
  // Beyond what any GPU takes, so that a value that is too large is explained instead of refused.
  const int highest = knob == Knob::SharedBytes ? kKibi * kKibi : 9999;
  const KnobRow row{knob, makeNumberBox(title, knob == Knob::Threads ? 1 : 0, highest),
                    new Chart("Occupancy against " + title.toLower(), 74)};
  row.box->setSingleStep(knob == Knob::SharedBytes ? kKibi : rangeOf(knownGpus().back(), knob).step);
  row.chart->setFocusPolicy(Qt::NoFocus);
  auto* line = new QHBoxLayout;
  line->addWidget(makeLabel(title, Tone::Dim));
  line->addWidget(row.box);
  auto* column = static_cast<QVBoxLayout*>(layout());
  column->addSpacing(2);
  column->addLayout(line);
  column->addWidget(row.chart);
  connect(row.box, &QSpinBox::valueChanged, this, [this, knob](int value) { model_.setKnob(knob, value); });
  connect(row.chart, &Chart::dragged, this, [this, row](QPointF /*from*/, QPointF to) {
    const KnobRange range = rangeOf(model_.inputs().gpu.value_or(knownGpus().back()), row.knob);
    model_.setKnob(row.knob, valueAt(row.knob, range, to.x()));
  });
  return row;
}

ChartData OccupancyView::curveOf(const GpuLimits& gpu, Knob knob) const {
  const BlockNeeds needs = model_.inputs().needs;
  const KnobRange range = rangeOf(gpu, knob);
  const auto at = [gpu, needs, knob](int value) { return computeOccupancy(gpu, withKnob(needs, knob, value)); };
  const auto pointOf = [&](const GpuLimits& on, const BlockNeeds& of) {
    return QPointF(std::min(valueOf(of, knob), range.highest), computeOccupancy(on, of).percent);
  };
  ChartData chart{
      .x = axisOf(knob, range), .y = {0, 100, {{0, "0%"}, {50, "50%"}, {100, "100%"}}}, .marker = pointOf(gpu, needs)};
  if (model_.isChanged() && model_.recorded().gpu)
    chart.origin = pointOf(*model_.recorded().gpu, model_.recorded().needs);
  // A value counts as the next multiple of the step, so each level holds up to and including its multiple.
  for (int below = 0; below < range.highest; below += range.step) {
    const int value = std::min(below + range.step, range.highest);
    const double percent = at(value).percent;
    if (chart.line.empty() || chart.line.back().y() != percent)
      chart.line.insert(chart.line.end(), 2, {1.0 * below, percent});
    chart.line.back().setX(value);
  }
  chart.describe = [at, range, knob](QPointF point) {
    const int value = valueAt(knob, range, point.x());
    return toQt((knob == Knob::SharedBytes ? formatBytes(value) : std::to_string(value)) + ": " +
                formatPercent(at(value).percent) + ", " + formatCount(at(value).blocksPerSm, "block") + " per SM");
  };
  return chart;
}

void OccupancyView::refresh() {
  const auto& [gpu, needs, grid, isLibraryKernel] = model_.inputs();
  if (!gpu) return;
  const Occupancy occupancy = computeOccupancy(*gpu, needs);
  percent_->setText(toQt(formatPercent(occupancy.percent)));
  reset_->setVisible(model_.isChanged());
  const bool isAsChosen = isLibraryKernel && !model_.isChanged();
  explanation_->setText(toQt(isAsChosen ? explainOccupancy(*gpu, needs, Suggestions::LeftOut) +
                                              " A library or compiler chose this launch."
                                        : explainOccupancy(*gpu, needs)));
  setTone(explanation_, occupancy.isFull() || isAsChosen ? Tone::Dim : Tone::Caution);
  const std::optional<Waves> waves = computeWaves(occupancy, grid);
  waves_->setVisible(waves.has_value());
  if (waves) {
    const std::string note = explainWaves(*waves, grid);
    const std::string count = formatNumber(waves->count);
    waves_->setText(toQt(count + (count == "1" ? " wave of " : " waves of ") +
                         formatCount(waves->blocksPerWave, "block") + ". " + note)
                        .trimmed());
    setTone(waves_, note.empty() || isAsChosen ? Tone::Dim : Tone::Caution);
  }
  limits_->setBars(limitBars(*gpu, occupancy, !isAsChosen));
  for (const KnobRow& row : knobs_) {
    showNumber(*row.box, valueOf(needs, row.knob));
    row.chart->setData(curveOf(*gpu, row.knob));
  }
}

void OccupancyView::changeEvent(QEvent* event) {
  if (event->type() == QEvent::PaletteChange || event->type() == QEvent::StyleChange) refresh();
}

}  // namespace warpline
