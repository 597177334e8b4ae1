#include "views/tables/step_chart.h"

#include <QVBoxLayout>

#include "timeline/base/units.h"
#include "views/common/qt_text.h"
#include "views/session/navigation.h"
#include "views/session/scoping.h"
#include "views/theme/small_parts.h"

namespace warpline {
namespace {

constexpr std::size_t kMostBars = 150;

std::string textAt(const Table& table, std::size_t row, std::string_view key) {
  const std::size_t column = table.findColumn(key).value();
  return displayText(table.cell(row, column), table.columns()[column].type);
}

}  // namespace

StepChart::StepChart(Session& session, TablePage& page)
    : session_(session), page_(page), chart_(new Chart("Duration of each step", 60)) {
  setFixedWidth(340);
  chart_->setMaximumHeight(QWIDGETSIZE_MAX);
  chart_->setFocusPolicy(Qt::NoFocus);
  QLabel* links =
      makeLinkLabel(linkMarkup("typical", "Typical step") + " &nbsp;·&nbsp; " + linkMarkup("slowest", "Slowest step") +
                    " &nbsp;·&nbsp; " + linkMarkup("steady", "Without warm-up"));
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
    if (target == "steady") return scopeWithoutWarmUp(session_);
    if (target == "slowest") return goTo(slowest_);
    if (typical_) return goTo(*typical_);
    Q_EMIT session_.statusMessage("The typical step is outside the scope.");
  });
}

void StepChart::read(const TablePtr& table) {
  table_ = table;
  durations_.clear();
  typical_.reset();
  const std::size_t count = table ? table->rowCount() : 0;
  const std::size_t kind = count > 0 ? table->findColumn("kind").value() : 0;
  std::size_t firstSteady = 0;
  for (std::size_t row = 0; row < count; ++row) {
    durations_.push_back(table->target(row).span->length().real());
    const std::string key = std::get<std::string>(table->cell(row, kind));
    if (key == "typical") typical_ = row;
    if (key == "warm_up" && row + 1 < count) firstSteady = row + 1;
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
  ChartData chart{.x = {0,
                        count,
                        {{0.5, toQt(textAt(*table_, 0, "step"))},
                         {count - 0.5, toQt(textAt(*table_, durations_.size() - 1, "step"))}}},
                  .y = {0, top, {{usual, toQt(formatDuration(usual))}}},
                  .spacesBoxes = durations_.size() < kMostBars / 2};
  for (std::size_t first = 0; first < durations_.size(); first += stepsPerBar_) {
    const auto left = static_cast<double>(first);
    const std::size_t row = rowAt(left);
    const std::string kind = textAt(*table_, row, "kind");
    const QRgb plain = kind == "typical" ? theme.accent : mix(theme.panel, theme.accent, 0.5);
    const QRgb marked = kind == "warm_up" ? theme.neutral : theme.caution;
    chart.boxes.push_back({{left, std::min(left + static_cast<double>(stepsPerBar_), count)},
                           {0, std::min(durations_[row], top)},
                           kind == "warm_up" || kind == "outlier" ? marked : plain});
  }
  chart.describe = [this](QPointF point) {
    const std::size_t row = rowAt(point.x());
    return toQt("Step " + textAt(*table_, row, "step") + ": " + textAt(*table_, row, "duration_ns") + " " +
                textAt(*table_, row, "mark") + "\n" + textAt(*table_, row, "differences"))
        .trimmed();
  };
  chart_->setData(std::move(chart));
}

void StepChart::goTo(std::size_t row) {
  page_.markRow(row);
  goToTarget(session_, table_->target(row), Zoom::Fit);
}

}  // namespace warpline
