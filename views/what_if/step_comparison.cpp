#include "views/what_if/step_comparison.h"

#include <QPainter>

#include <algorithm>

#include "timeline/base/units.h"
#include "views/common/qt_text.h"
#include "views/theme/theme.h"

namespace warpline {
namespace {

constexpr int kMostLanes = 4;
constexpr int kCaptionHeight = 18;

}  // namespace

StepComparison::StepComparison(const Session& session) : session_(session) {
  setAccessibleName("The measured step and the predicted one");
  setFixedHeight(2 * (kCaptionHeight + 24));
}

void StepComparison::setSteps(PredictedSteps steps) {
  steps_ = std::move(steps);
  std::map<RowRef, Duration> busy;
  for (const PredictedSteps::Work& work : steps_.work) busy[{work.event.trace, work.stream}] += work.measured.length();
  std::vector<std::pair<RowRef, Duration>> streams(busy.begin(), busy.end());
  std::ranges::stable_sort(streams, std::greater<>(), &std::pair<RowRef, Duration>::second);
  lanes_.clear();
  for (const auto& stream : streams)
    lanes_.emplace(stream.first, std::min(static_cast<int>(lanes_.size()), kMostLanes - 1));
  laneCount_ = std::clamp(static_cast<int>(streams.size()), 1, kMostLanes);
  update();
}

Time StepComparison::endOf(Span span) const {
  Time end{1};
  for (const PredictedSteps::Work& work : steps_.work) end = std::max(end, (work.*span).end);
  return end;
}

void StepComparison::paintStep(QPainter& painter, const QRectF& area, const QString& title, Span span,
                               Duration length) const {
  const Theme& theme = currentTheme();
  painter.setPen(QColor(theme.dimText));
  painter.drawText(QRectF(area.topLeft(), QSizeF(area.width(), kCaptionHeight)), Qt::AlignVCenter,
                   title + ": " + toQt(formatDuration(length)));
  const double width = area.width() * percentOf(length, std::max(steps_.measuredMean, steps_.predictedMean)) / 100;
  const auto xOf = [width, end = endOf(span)](Time time) {
    return std::max(width * static_cast<double>(time.ns) / static_cast<double>(end.ns), 0.0);
  };
  const QRectF band(0, area.top() + kCaptionHeight, width, area.height() - kCaptionHeight - 2);
  painter.fillRect(band, QColor(theme.canvas));
  const double height = band.height() / laneCount_;
  std::array<double, kMostLanes> painted{};
  for (const PredictedSteps::Work& work : steps_.work) {
    const int lane = lanes_.at({work.event.trace, work.stream});
    const double left = xOf((work.*span).start);
    const double right = xOf((work.*span).end);
    double& last = painted.at(static_cast<std::size_t>(lane));
    if (std::abs(right - last) < 0.25) continue;
    last = right;
    painter.fillRect(QRectF(left, band.top() + lane * height + 1, std::max(right - left, 0.5), height - 1),
                     QColor(session_.colors().ofEvent(work.event)));
  }
}

void StepComparison::paintEvent(QPaintEvent* /*event*/) {
  if (steps_.work.empty()) return;
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setFont(uiFont(-1));
  const QRectF half(0, 0, width(), height() / 2.0);
  paintStep(painter, half, steps_.count > 0 ? "The mean step, as measured" : "As measured",
            &PredictedSteps::Work::measured, steps_.measuredMean);
  paintStep(painter, half.translated(0, half.height()), "As predicted", &PredictedSteps::Work::predicted,
            steps_.predictedMean);
}

}  // namespace warpline
