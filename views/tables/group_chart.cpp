#include "views/tables/group_chart.h"

#include <QLineF>
#include <QVBoxLayout>

#include <cmath>
#include <map>
#include <set>

#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "views/common/qt_text.h"
#include "views/theme/small_parts.h"
#include "views/theme/theme.h"

namespace warpline {
namespace {

/// In powers of `base`, around the values.
Axis logarithmicAxis(ValueSpan values, double base, const std::function<std::string(double)>& format) {
  const double unit = std::log10(base);
  const int first = static_cast<int>(std::floor(std::log10(values.lowest) / unit - 0.1));
  const int last = static_cast<int>(std::ceil(std::log10(values.highest) / unit));
  Axis axis{first * unit, last * unit};
  for (int power = last; power >= first; power -= (last - first) / 5 + 1)
    axis.ticks.insert(axis.ticks.begin(), {power * unit, toQt(format(std::pow(base, power)))});
  return axis;
}

}  // namespace

GroupChart::GroupChart(Session& session, TablePage& page)
    : session_(session), title_(makeParagraph({}, Tone::Dim)), chart_(new Chart("Rates of the groups", 60)) {
  setFixedWidth(310);
  title_->setFont(uiFont(-1));
  chart_->setMaximumHeight(QWIDGETSIZE_MAX);
  chart_->setFocusPolicy(Qt::NoFocus);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(10, 4, 8, 4);
  layout->setSpacing(2);
  layout->addWidget(title_);
  layout->addWidget(chart_, 1);
  hide();
  connect(&page, &TablePage::tableShown, this, &GroupChart::read);
  connect(&session, &Session::colorsChanged, this, &GroupChart::draw);
  connect(chart_, &Chart::dragged, this, [this, &page](QPointF from, QPointF to) {
    if (const Point* point = from == to ? pointAt(to) : nullptr) page.pickRow(point->row);
  });
}

void GroupChart::read(const TablePtr& table) {
  table_ = table;
  points_.clear();
  computeRoof_ = memoryRoof_ = 0;
  if (const auto* groups = dynamic_cast<const RecordTable<KernelGroup>*>(table.get())) readShapes(groups->records());
  if (const auto* groups = dynamic_cast<const RecordTable<CollectiveGroup>*>(table.get()))
    readCollectives(groups->records());
  // Small points are drawn last, and so stay in sight.
  std::ranges::stable_sort(points_, std::greater<>(), &Point::time);
  setVisible(!points_.empty());
  draw();
}

void GroupChart::readShapes(std::span<const KernelGroup> groups) {
  isRoofline_ = true;
  std::set<std::string> seen;
  std::map<std::pair<double, double>, Duration> roofs;
  for (std::size_t row = 0; row < groups.size(); ++row) {
    const KernelGroup& group = groups[row];
    const KernelSums& sums = group.sums;
    const bool hasFigures = sums.flops > 0 && sums.bytes > 0 && sums.time.ns > 0;
    const std::string name = group.name + " " + group.shapes + " " + group.types;
    // Modules nest, so a shape comes again under the inner ones.
    if (group.level != GroupLevel::Shape || !hasFigures || !seen.insert(name).second) continue;
    const double rate = 1e9 * sums.flops / sums.time.real();
    points_.push_back({row, sums.flops / sums.bytes, rate, sums.time,
                       name + "\n" + formatFlopRate(rate) +
                           (sums.peakPercent() ? ", " + formatPercent(*sums.peakPercent()) + " of its peak" : "") +
                           ", for " + formatDuration(sums.time)});
    roofs[{1e12 * group.peakTeraflops, 1e9 * group.peakGigabytesPerSecond}] += sums.time;
  }
  if (!roofs.empty())
    std::tie(computeRoof_, memoryRoof_) =
        std::ranges::max_element(roofs, {}, [](const auto& entry) { return entry.second; })->first;
  title_->setText(
      toQt("Roofline by FLOPs per byte" + (computeRoof_ > 0 ? ", peak " + formatFlopRate(computeRoof_) : "")));
}

void GroupChart::readCollectives(std::span<const CollectiveGroup> groups) {
  isRoofline_ = false;
  for (std::size_t row = 0; row < groups.size(); ++row) {
    const auto bytes = static_cast<double>(groups[row].bytes);
    if (const double rate = groups[row].busBytesPerSecond().value_or(0); rate > 0)
      points_.push_back({row, bytes, rate, groups[row].total,
                         std::string(groups[row].name) + " of " + formatBytes(bytes) + "\n" + formatBandwidth(rate)});
  }
  title_->setText("Bus bandwidth against size");
}

void GroupChart::draw() {
  if (points_.empty()) return;
  ValueSpan xs;
  ValueSpan ys;
  ChartData chart{.color = currentTheme().dimText};
  for (const Point& point : points_) {
    xs.include(point.x);
    ys.include(point.y);
    chart.dots.push_back({{std::log10(point.x), std::log10(point.y)},
                          2.5 + 6.5 * std::sqrt(percentOf(point.time, points_[0].time) / 100),
                          session_.colors().ofEvent(table_->target(point.row).event.value())});
  }
  const bool hasRoof = computeRoof_ > 0 && memoryRoof_ > 0;
  if (hasRoof) {
    xs.include(computeRoof_ / memoryRoof_);
    ys.include(computeRoof_);
  }
  chart.x = isRoofline_ ? logarithmicAxis(xs, 10, formatNumber) : logarithmicAxis(xs, 4, formatBytes);
  chart.y = logarithmicAxis(ys, 10, isRoofline_ ? formatFlopRate : formatBandwidth);
  if (hasRoof) {
    const double top = std::log10(computeRoof_);
    const double slope = std::log10(memoryRoof_);
    const double start = std::max(chart.x.lowest, chart.y.lowest - slope);
    chart.line = {{start, start + slope}, {top - slope, top}, {chart.x.highest, top}};
  }
  chart.describe = [this](QPointF position) {
    return pointAt(position) != nullptr ? toQt(pointAt(position)->description) : QString();
  };
  chart_->setData(std::move(chart));
}

const GroupChart::Point* GroupChart::pointAt(QPointF position) const {
  constexpr double kNear = 14;
  const auto distance = [&](const Point& point) {
    return QLineF(chart_->toPixel(position), chart_->toPixel({std::log10(point.x), std::log10(point.y)})).length();
  };
  const auto nearest = std::ranges::min_element(points_, {}, distance);
  return nearest != points_.end() && distance(*nearest) <= kNear ? &*nearest : nullptr;
}

}  // namespace warpline
