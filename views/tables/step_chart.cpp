#include "views/tables/step_chart.h"

#include <QVBoxLayout>

#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "views/common/qt_text.h"
#include "views/session/navigation.h"
#include "views/theme/small_parts.h"

namespace warpline {
namespace {

constexpr std::size_t kMostBars = 150;

}  // namespace

StepChart::StepChart(Session& session, TablePage& page)
    : session_(session), page_(page), chart_(new Chart("Duration of each step", 60)) {
  setFixedWidth(340);
  chart_->setMaximumHeight(QWIDGETSIZE_MAX);
  chart_->setFocusPolicy(Qt::NoFocus);
  QLabel* links =
      makeLinkLabel(linkMarkup("typical", "Typical step") + " &nbsp;·&nbsp; " + linkMarkup("slowest", "Slowest step") +
                    " &nbsp;·&nbsp; " + linkMarkup("steady", "Steady steps"));
  links->setObjectName("step-links");
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(12, 6, 12, 6);
  layout->addWidget(links);
  layout->addWidget(chart_, 1);
  hide();

  connect(&page, &TablePage::tableShown, this, &StepChart::read);
  connect(&session, &Session::colorsChanged, this, &StepChart::draw);
  connect(chart_, &Chart::dragged, this, [this](QPointF /*from*/, QPointF to) { goTo(rowAt(to.x())); });
  connect(links, &QLabel::linkActivated, this, [this](const QString& target) {
    if (target == "steady") return session_.setScope(ScopeMode::SteadySteps);
    if (target == "slowest") return goTo(slowest_);
    if (typical_) return goTo(*typical_);
    Q_EMIT session_.statusMessage("The typical step is outside the scope.");
  });
}

void StepChart::read(const TablePtr& table) {
  table_ = table;
  durations_.clear();
  typical_.reset();
  steps_ = table ? recordsOf<StepRow>(*table) : std::span<const StepRow>();
  const std::size_t count = steps_.size();
  std::size_t firstSteady = 0;
  for (std::size_t row = 0; row < count; ++row) {
    durations_.push_back(steps_[row].step.span.length().real());
    const StepPhase phase = steps_[row].step.phase;
    if (steps_[row].step.kind == StepKind::Typical && (!typical_ || phase == StepPhase::Decode)) typical_ = row;
    if (steps_[row].step.kind == StepKind::WarmUp && row + 1 < count) firstSteady = row + 1;
  }
  slowest_ = static_cast<std::size_t>(
      std::max_element(durations_.begin() + static_cast<std::ptrdiff_t>(firstSteady), durations_.end()) -
      durations_.begin());
  stepsPerBar_ = count / kMostBars + 1;
  setVisible(count > 0);
  draw();
}

std::size_t StepChart::rowAt(double x) const {
  const std::size_t row = std::min(static_cast<std::size_t>(std::max(x, 0.0)), durations_.size() - 1);
  const std::span<const double> steps = std::span(durations_).subspan(row - row % stepsPerBar_);
  return static_cast<std::size_t>(&*std::ranges::max_element(steps.first(std::min(stepsPerBar_, steps.size()))) -
                                  durations_.data());
}

void StepChart::draw() {
  if (durations_.empty()) return;
  const Theme& theme = currentTheme();
  const auto count = static_cast<double>(durations_.size());
  // A warm-up a hundred times as long would flatten all else, so bars are cut at thrice the typical step.
  const double usual = durations_[typical_.value_or(slowest_)];
  const double top = std::min(*std::ranges::max_element(durations_), 3 * usual);
  ChartData chart{
      .x = {0,
            count,
            {{0.5, QString::number(steps_.front().number)}, {count - 0.5, QString::number(steps_.back().number)}}},
      .y = {0, top, {{usual, toQt(formatDuration(usual))}}},
      .spacesBoxes = durations_.size() < kMostBars / 2};
  for (std::size_t first = 0; first < durations_.size(); first += stepsPerBar_) {
    const auto left = static_cast<double>(first);
    const std::size_t row = rowAt(left);
    const StepKind kind = steps_[row].step.kind;
    const QRgb plain = kind == StepKind::Typical ? theme.accent : mix(theme.panel, theme.accent, 0.5);
    const QRgb marked = kind == StepKind::WarmUp ? theme.neutral : theme.caution;
    chart.boxes.push_back({{left, std::min(left + static_cast<double>(stepsPerBar_), count)},
                           {0, std::min(durations_[row], top)},
                           kind == StepKind::WarmUp || kind == StepKind::Outlier ? marked : plain});
  }
  chart.describe = [this](QPointF point) {
    const StepRow& row = steps_[rowAt(point.x())];
    return toQt("Step " + std::to_string(row.number) + ": " + formatDuration(row.step.span.length()) + " " +
                titleOf(row.step) + "\n" + joined(row.differences, ", "))
        .trimmed();
  };
  chart_->setData(std::move(chart));
}

void StepChart::goTo(std::size_t row) {
  page_.markRow(row);
  goToTarget(session_, table_->target(row), Zoom::Fit);
}

}  // namespace warpline
