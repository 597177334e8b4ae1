#include "views/panel/duration_section.h"

#include <QVBoxLayout>

#include <cmath>
#include <utility>

#include "timeline/analysis/steps/run_part.h"
#include "timeline/base/units.h"
#include "views/common/qt_text.h"
#include "views/session/navigation.h"
#include "views/theme/small_parts.h"
#include "views/theme/theme.h"

namespace warpline {
namespace {

template <typename T>
const T& itemAt(const std::vector<T>& items, double position) {
  return items[static_cast<std::size_t>(std::clamp(position, 0.0, static_cast<double>(items.size() - 1)))];
}

QString durationText(double nanoseconds) { return toQt(formatDuration(nanoseconds)); }

/// The label of one end of an axis, with the digits that it takes to differ from the other end.
QString endText(Duration value, Duration other) {
  const Duration apart{std::abs((value - other).ns)};
  if (apart.ns * 20 > value.ns || apart.ns == 0) return durationText(value.real());
  Duration unit{1};
  while (unit < kSecond && unit * 1000 <= std::min(value, other)) unit = unit * 1000;
  Duration step{1};
  while (step * 100 <= apart) step = step * 10;
  return toQt(formatInUnit(value, unit, step));
}

}  // namespace

DurationSection::DurationSection(Session& session)
    : FoldSection("durations", {},
                  "How long the launches of this kernel took: how many had each duration, and below that, when."),
      session_(session),
      histogram_(new Chart("Histogram of durations", 72)),
      historyTitle_(makeLabel("Over time", Tone::Dim)),
      history_(new Chart("Duration over time", 90)),
      cost_(makeParagraph({}, Tone::Dim)),
      task_(session.background()) {
  cost_->setObjectName("cost");
  cost_->setToolTip("A straight line, fitted to duration against the blocks of the grid. An R² of 1 is a perfect fit.");
  add({histogram_, historyTitle_, history_, cost_});
  history_->setFocusPolicy(Qt::NoFocus);
  hide();

  connect(histogram_, &Chart::dragged, this,
          [this](QPointF from, QPointF to) { highlightBins(static_cast<int>(from.x()), static_cast<int>(to.x())); });
  connect(histogram_, &Chart::stepped, this, [this](QPoint step, bool extends) {
    highlightBins(extends ? anchorBin_ : lastBin_ + step.x(), lastBin_ + step.x());
  });
  connect(history_, &Chart::dragged, this, [this](QPointF /*from*/, QPointF to) {
    if (profile_.count > 0 && itemAt(profile_.overTime, to.x()).count > 0)
      goToEvent(session_, itemAt(profile_.overTime, to.x()).longest, Zoom::Keep);
  });
  connect(&session, &Session::tracesChanged, this, [this] { profile_ = {}; });
  connect(&session, &Session::requestChanged, this, [this] {
    name_ = SharedName::None;
    followSelection();
  });
  setObjectName("durations");
  connect(&session, &Session::selectionChanged, this, &DurationSection::followSelection);
  connect(&session, &Session::colorsChanged, this, &DurationSection::showProfile);
  connect(&session.highlighter(), &Highlighter::changed, this, &DurationSection::showProfile);
}

void DurationSection::followSelection() {
  const std::optional<EventRef> kernel = session_.selectedKernel();
  const SharedName name = kernel ? session_.traces().nameOf(*kernel) : SharedName::None;
  const Side side = kernel ? session_.traces().side(kernel->trace) : side_;
  if (std::exchange(side_, side) != side) name_ = SharedName::None;
  if (std::exchange(name_, name) == name || !kernel) {
    if (!kernel) task_.cancel();
    if (task_.job() == nullptr) showProfile();
    return;
  }
  lastBin_ = -1;
  // The selected kernel may be one of the warm-up.
  ReportRequest request = widened(session_.request());
  // The scope may be about the other run of a comparison.
  if (request.scope.side && request.scope.side != side) request.scope = {.side = side};
  task_.start([request, name](const Job& job) { return profileKernel(request, name, job); },
              [this](KernelProfile profile) {
                profile_ = std::move(profile);
                showProfile();
              });
}

void DurationSection::highlightBins(int from, int to) {
  const std::optional<EventRef> kernel = session_.selectedKernel();
  if (!kernel || profile_.count == 0) return;
  const auto last = static_cast<int>(profile_.histogram.size()) - 1;
  anchorBin_ = std::clamp(from, 0, last);
  lastBin_ = std::clamp(to, 0, last);
  const SimilarEvents similar{*kernel,
                              false,
                              {},
                              itemAt(profile_.histogram, std::min(from, to)).shortest,
                              itemAt(profile_.histogram, std::max(from, to)).longest};
  if (session_.highlighter().similar() != similar) session_.highlighter().highlight(session_.request(), similar);
}

ChartData DurationSection::histogramOf(EventRef kernel) const {
  const std::vector<KernelProfile::Bin>& bins = profile_.histogram;
  const auto count = static_cast<double>(bins.size());
  const std::optional<SimilarEvents>& similar = session_.highlighter().similar();
  const bool isNarrowed =
      similar && similar->longest != SimilarEvents().longest && session_.traces().nameOf(similar->example) == name_;
  ChartData chart{.x = {0, count, {{0, endText(bins.front().shortest, bins.back().longest)}}},
                  .color = session_.colors().ofName(kernel),
                  .spacesBoxes = true};
  if (profile_.isLogarithmic) chart.x.ticks.push_back({count / 2, "log scale"});
  chart.x.ticks.push_back({count, endText(bins.back().longest, bins.front().shortest)});
  ValueSpan selected;
  for (std::size_t i = 0; i < bins.size(); ++i) {
    const ValueSpan x{static_cast<double>(i), static_cast<double>(i + 1)};
    chart.y.highest = std::max(chart.y.highest, static_cast<double>(bins[i].count));
    if (bins[i].count > 0) chart.boxes.push_back({x, {0, static_cast<double>(bins[i].count)}});
    if (isNarrowed && bins[i].shortest >= similar->shortest && bins[i].longest <= similar->longest) selected.include(x);
    const Duration own = session_.traces().event(kernel).duration;
    if (own >= bins[i].shortest && own <= bins[i].longest) chart.marker = {x.lowest + 0.5, 0};
  }
  if (!selected.empty()) chart.selected = selected;
  chart.describe = [bins](QPointF point) {
    const KernelProfile::Bin& bin = itemAt(bins, point.x());
    return toQt(formatCount(bin.count, "launch")) + " of " + endText(bin.shortest, bin.longest) + " – " +
           endText(bin.longest, bin.shortest) + "\nDrag to highlight them.";
  };
  return chart;
}

ChartData DurationSection::historyOf(EventRef kernel) const {
  const std::vector<KernelProfile::Slice>& slices = profile_.overTime;
  const auto count = static_cast<double>(slices.size());
  const Duration least = profile_.histogram.front().shortest;
  const Duration most = profile_.histogram.back().longest;
  const auto bins = static_cast<double>(profile_.histogram.size());
  ChartData chart{.x = {0,
                        count,
                        {{0, endText({profile_.span.start.ns}, {profile_.span.end.ns})},
                         {count, endText({profile_.span.end.ns}, {profile_.span.start.ns})}}},
                  .y = {0, bins, {{0, endText(least, most)}, {bins, endText(most, least)}}},
                  .color = session_.colors().ofName(kernel)};
  for (std::size_t i = 0; i < slices.size(); ++i) {
    // Each column shows how its launches spread over the histogram's bins. A lone outlier is faint, but visible.
    constexpr double kFaintest = 0.25;
    constexpr std::int64_t kMostDots = 200;
    const auto fullest = static_cast<double>(std::ranges::max(slices[i].binCounts));
    for (std::size_t bin = 0; bin < slices[i].binCounts.size(); ++bin) {
      const auto launches = static_cast<double>(slices[i].binCounts[bin]);
      if (launches == 0) continue;
      const QPointF corner(static_cast<double>(i), static_cast<double>(bin));
      if (profile_.count <= kMostDots) {
        chart.dots.push_back({corner + QPointF(0.5, 0.5), 2.5});
      } else {
        chart.boxes.push_back({{corner.x(), corner.x() + 1},
                               {corner.y(), corner.y() + 1},
                               mix(currentTheme().panel, chart.color, std::lerp(kFaintest, 1.0, launches / fullest))});
      }
    }
  }
  const TimeRange own = session_.traces().spanOf(kernel);
  if (profile_.span.contains(own.start)) {
    const auto bin = std::ranges::lower_bound(profile_.histogram, own.length(), {}, &KernelProfile::Bin::longest);
    chart.marker = {(own.start - profile_.span.start).real() / profile_.span.length().real() * count,
                    std::min(static_cast<double>(bin - profile_.histogram.begin()) + 0.5, bins)};
  }
  chart.describe = [slices](QPointF point) {
    const KernelProfile::Slice& slice = itemAt(slices, point.x());
    return slice.count == 0 ? QString()
                            : toQt(formatCount(slice.count, "launch")) + ", the longest " +
                                  durationText(slice.longestTime.real()) + "\nClick to select that one.";
  };
  return chart;
}

void DurationSection::showProfile() {
  const std::optional<EventRef> kernel = session_.selectedKernel();
  setVisible(kernel && profile_.count > 1 && !session_.traces().isPreview());
  if (!kernel || profile_.count <= 1) return;
  setTitle(toQt("Duration of its " + formatCount(profile_.count, "launch")) +
           (widened(session_.request()).scope.isWhole() ? "" : " in the scope"));
  const Duration shortest = profile_.histogram.front().shortest;
  const bool varies = shortest != profile_.histogram.back().longest;
  historyTitle_->setText(varies ? "Over time" : "Each takes exactly " + durationText(shortest.real()) + ".");
  for (Chart* chart : {histogram_, history_}) chart->setVisible(varies);
  histogram_->setData(histogramOf(*kernel));
  history_->setData(historyOf(*kernel));
  cost_->setVisible(profile_.cost.has_value());
  if (!profile_.cost) return;
  const double perBlock = profile_.cost->perBlock;
  cost_->setText(QString("A launch takes about %1, plus %2 for each block (R² %3).")
                     .arg(durationText(profile_.cost->fixed),
                          perBlock < 100 ? toQt(formatNumber(perBlock)) + " ns" : durationText(perBlock))
                     .arg(profile_.cost->rSquared, 0, 'f', 3));
}

}  // namespace warpline
