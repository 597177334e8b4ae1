#include "views/panel/duration_section.h"

#include <QVBoxLayout>

#include <utility>

#include "timeline/base/units.h"
#include "views/common/qt_text.h"
#include "views/session/navigation.h"
#include "views/theme/small_parts.h"

namespace warpline {
namespace {

template <typename T>
const T& itemAt(const std::vector<T>& items, double position) {
  return items[static_cast<std::size_t>(std::clamp(position, 0.0, static_cast<double>(items.size() - 1)))];
}

QString durationText(double nanoseconds) { return toQt(formatDuration(nanoseconds)); }

}  // namespace

DurationSection::DurationSection(Session& session)
    : session_(session),
      heading_(makeHeading({})),
      histogram_(new Chart("Histogram of durations", 72)),
      historyTitle_(makeLabel("Over time", Tone::Dim)),
      history_(new Chart("Duration over time", 72)),
      cost_(makeParagraph({}, Tone::Dim)),
      task_(session.background()) {
  cost_->setObjectName("cost");
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(3);
  for (QWidget* widget :
       std::initializer_list<QWidget*>{makeDivider(), heading_, histogram_, historyTitle_, history_, cost_})
    layout->addWidget(widget);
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
  ReportRequest request = session_.request();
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
  ChartData chart{.x = {0, count, {{0, durationText(bins.front().shortest.real())}}},
                  .color = session_.colors().ofName(kernel),
                  .spacesBoxes = true};
  if (profile_.isLogarithmic) chart.x.ticks.push_back({count / 2, "log scale"});
  chart.x.ticks.push_back({count, durationText(bins.back().longest.real())});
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
    return toQt(formatCount(bin.count, "launch")) + " of " + durationText(bin.shortest.real()) + " – " +
           durationText(bin.longest.real()) + "\nDrag to highlight them.";
  };
  return chart;
}

ChartData DurationSection::historyOf(EventRef kernel) const {
  const std::vector<KernelProfile::Slice>& slices = profile_.overTime;
  const auto count = static_cast<double>(slices.size());
  const double shortest = profile_.histogram.front().shortest.real();
  const double longest = profile_.histogram.back().longest.real();
  ChartData chart{.x = {0,
                        count,
                        {{0, durationText(static_cast<double>(profile_.span.start.ns))},
                         {count, durationText(static_cast<double>(profile_.span.end.ns))}}},
                  .y = {shortest, longest, {{shortest, durationText(shortest)}, {longest, durationText(longest)}}},
                  .color = session_.colors().ofName(kernel)};
  for (std::size_t i = 0; i < slices.size(); ++i) {
    if (slices[i].count > 0)
      chart.boxes.push_back({{static_cast<double>(i), static_cast<double>(i + 1)}, slices[i].durations});
  }
  const TimeRange own = session_.traces().spanOf(kernel);
  if (profile_.span.contains(own.start)) {
    chart.marker = {(own.start - profile_.span.start).real() / profile_.span.length().real() * count,
                    std::clamp(own.length().real(), shortest, longest)};
  }
  chart.describe = [slices](QPointF point) {
    const KernelProfile::Slice& slice = itemAt(slices, point.x());
    return slice.count == 0 ? QString()
                            : toQt(formatCount(slice.count, "launch")) + ", the longest " +
                                  durationText(slice.durations.highest) + "\nClick to select that one.";
  };
  return chart;
}

void DurationSection::showProfile() {
  const std::optional<EventRef> kernel = session_.selectedKernel();
  setVisible(kernel && profile_.count > 1);
  if (!kernel || profile_.count <= 1) return;
  heading_->setText(toQt("Duration of its " + formatCount(profile_.count, "launch")) +
                    (session_.request().scope.isWhole() ? "" : " in the scope"));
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
