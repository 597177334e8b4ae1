#include "views/occupancy/occupancy_view.h"

#include <QEvent>
#include <QVBoxLayout>

#include "timeline/analysis/occupancy/occupancy_text.h"
#include "timeline/base/units.h"
#include "timeline/table/launch_fit.h"
#include "views/common/column_layout.h"
#include "views/common/qt_text.h"
#include "views/occupancy/occupancy_widgets.h"
#include "views/theme/small_parts.h"
#include "views/theme/theme.h"

namespace warpline {
namespace {

constexpr int kKibi = 1024;

/// The bars share one scale, on which the resource that allows the most blocks fills its bar.
std::vector<BarList::Bar> limitBars(const Occupancy& occupancy, bool warns) {
  const Theme& theme = currentTheme();
  const int most = std::max(std::ranges::max(occupancy.allowed).value_or(1), 1);
  std::vector<BarList::Bar> bars;
  for (const auto& [resource, label] : {std::pair(Resource::Registers, "Registers"),
                                        {Resource::SharedMemory, "Shared memory"},
                                        {Resource::Warps, "Warps"},
                                        {Resource::Blocks, "Block limit"},
                                        {Resource::Barriers, "Barriers"}}) {
    const std::optional<int> blocks = occupancy.blocksAllowedBy(resource);
    if (!blocks && resource == Resource::Barriers) continue;
    const bool limits = occupancy.isLimitedBy(resource);
    const QRgb limiterColor = warns ? theme.caution : theme.accent;
    bars.push_back({label,
                    {{1.0 * blocks.value_or(most) / most, limits ? limiterColor : theme.neutral}},
                    blocks ? toQt((limits ? "limit: " : "") + formatCount(*blocks, "block")) : "no limit"});
  }
  return bars;
}

QString adviceMarkup(const BlockSizeAdvice& advice) {
  const std::string grid = advice.grid.blocks > 0 ? " in " + formatCount(advice.grid.blocks, "block") : "";
  std::string text = grid + ", for " + formatPercent(advice.percent) + ".";
  if (advice.percentIfSharedGrows)
    text += " Its shared memory may well grow with the block, and would then " +
            (*advice.percentIfSharedGrows > 0 ? "give " + formatPercent(*advice.percentIfSharedGrows) : "not fit") +
            ".";
  return "Best block size: " +
         linkMarkup(QString::number(advice.threads), QString("try %1 threads").arg(advice.threads)) +
         toQt(text).toHtmlEscaped();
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
      figure_(new QWidget),
      text_(new QWidget),
      percent_(makeLabel()),
      reset_(makeLinkLabel(linkMarkup("reset", "Reset"))),
      best_(makeLinkLabel()),
      explanation_(makeParagraph()),
      waves_(makeParagraph()),
      limits_(new BarList("Blocks per SM that each resource allows")) {
  percent_->setObjectName("occupancy");
  percent_->setFont(uiFont(4, QFont::DemiBold));
  best_->setObjectName("best-block-size");
  best_->setWordWrap(true);
  best_->setMinimumWidth(1);
  explanation_->setObjectName("occupancy-explanation");
  waves_->setObjectName("waves");
  reset_->setObjectName("reset");
  reset_->setToolTip("Back to the launch as it was");
  percent_->setToolTip(plainTip(kOccupancyHelp));
  limits_->setToolTip(
      plainTip("How many blocks would fit on one SM if each resource were the only limit. The shortest bar decides."));
  waves_->setToolTip(plainTip(
      "A wave is as many blocks as the whole GPU holds at once. A last wave that is not full leaves SMs idle."));
  auto* heading = new QHBoxLayout(figure_);
  heading->setContentsMargins({});
  heading->addWidget(reset_);
  heading->addWidget(percent_);
  text_->setLayout(makeColumn({explanation_, best_, waves_}));
  text_->layout()->setContentsMargins({});
  // The boxes come before all that changes, so that they stay in place while the user types.
  auto* boxes = new QGridLayout;
  boxes->setHorizontalSpacing(8);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(3);
  column->addLayout(boxes);
  column->addSpacing(3);
  for (QWidget* widget :
       std::initializer_list<QWidget*>{text_, makeLabel(limits_->accessibleName(), Tone::Dim), limits_})
    column->addWidget(widget);
  knobs_ = {
      makeKnobRow(Knob::Threads, "Threads per block", "The threads of one block", *boxes),
      makeKnobRow(Knob::Registers, "Registers per thread", "The registers that the compiler gave each thread", *boxes),
      makeKnobRow(Knob::SharedBytes, "Shared bytes per block", "The static and dynamic shared memory of one block",
                  *boxes)};
  connect(
      best_, &QLabel::linkActivated, this,
      [this](const QString& threads) { model_.setKnob(Knob::Threads, threads.toInt()); }, Qt::QueuedConnection);
  connect(reset_, &QLabel::linkActivated, &model, &OccupancyModel::reset);
  connect(&model, &OccupancyModel::changed, this, &OccupancyView::refresh);
}

void OccupancyView::reserveText() {
  constexpr int kMostLines = 8;
  reservedHeight_ = kMostLines * fontMetrics().lineSpacing() + 4;
  text_->setFixedHeight(reservedHeight_);
}

OccupancyView::KnobRow OccupancyView::makeKnobRow(Knob knob, const QString& title, const QString& help,
                                                  QGridLayout& boxes) {
  // Beyond what any GPU takes, so that a value that is too large is explained instead of refused.
  const int highest = knob == Knob::SharedBytes ? kKibi * kKibi : 9999;
  const KnobRow row{knob, makeNumberBox(title, knob == Knob::Threads ? 1 : 0, highest),
                    new Chart("Occupancy against " + title.toLower(), 74)};
  row.box->setSingleStep(knob == Knob::SharedBytes ? kKibi : rangeOf(knownGpus().back(), knob).step);
  row.chart->setFocusPolicy(Qt::NoFocus);
  row.box->setToolTip(help + ". Type another number to see what it would give.");
  row.box->setMaximumWidth(QWIDGETSIZE_MAX);
  QLabel* caption = makeLabel(title.section(" per ", 0, 0), Tone::Dim);
  caption->setFont(uiFont(-1));
  const int place = boxes.count() / 2;
  boxes.addWidget(caption, 0, place);
  boxes.addWidget(row.box, 1, place);
  boxes.setColumnStretch(place, 1);
  auto* column = static_cast<QVBoxLayout*>(layout());
  column->addSpacing(4);
  column->addWidget(makeLabel(row.chart->accessibleName(), Tone::Dim));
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
  const auto& [gpu, needs, grid, isLibraryKernel, sharePercent, spills] = model_.inputs();
  if (!gpu) return;
  const Occupancy occupancy = computeOccupancy(*gpu, needs);
  percent_->setText(toQt(formatPercent(occupancy.percent)));
  reset_->setVisible(model_.isChanged());
  const bool isAsChosen = isLibraryKernel && !model_.isChanged();
  const std::optional<BlockSizeAdvice> advice = isAsChosen ? std::nullopt : adviseBlockSize(*gpu, needs, grid);
  best_->setVisible(advice.has_value());
  if (advice) best_->setText(adviceMarkup(*advice));
  // Another block size is the easier change, so a smaller gain from anything else is not worth naming beside it.
  const std::optional<NextBlock> next = nearestChange(*gpu, needs);
  const bool isOutdone =
      advice && (!next || next->result.percent <= advice->percentIfSharedGrows.value_or(advice->percent));
  Suggestions suggestions = spills ? Suggestions::ForSpillingKernel : Suggestions::Given;
  if (isAsChosen || isOutdone || (!advice && !next)) suggestions = Suggestions::LeftOut;
  explanation_->setText(toQt(explainOccupancy(*gpu, needs, suggestions) +
                             (isAsChosen ? " A library or compiler chose this launch." : "")));
  const bool warns = !isAsChosen && isOccupancyCostly(occupancy.percent, sharePercent);
  setTone(explanation_, warns ? Tone::Caution : Tone::Normal);
  const std::optional<Waves> waves = computeWaves(occupancy, grid);
  waves_->setVisible(waves.has_value());
  if (waves) {
    const std::string note = explainWaves(*waves, grid);
    std::string text = "The GPU holds " + formatCount(waves->blocksPerWave, "block") + " at once";
    if (const std::string count = formatNumber(waves->count); waves->count >= 1)
      text += ", so the grid takes " + count + (count == "1" ? " wave" : " waves");
    waves_->setText(toQt(text + ". " + note).trimmed());
    const double filled = waves->gridPercent.value_or(note.empty() ? 100 : 100 - waves->tailTimePercent);
    setTone(waves_, !isAsChosen && isOccupancyCostly(filled, sharePercent) ? Tone::Caution : Tone::Dim);
  }
  // While the user tries values, the text only grows, so that the charts do not move up and down.
  if (reservedHeight_ == 0)
    text_->setMinimumHeight(model_.isChanged() ? std::max(text_->height(), text_->heightForWidth(text_->width())) : 0);
  limits_->setBars(limitBars(occupancy, warns));
  for (const KnobRow& row : knobs_) {
    showNumber(*row.box, valueOf(needs, row.knob));
    row.chart->setData(curveOf(*gpu, row.knob));
  }
}

void OccupancyView::changeEvent(QEvent* event) {
  if (event->type() == QEvent::PaletteChange || event->type() == QEvent::StyleChange) refresh();
}

}  // namespace warpline
