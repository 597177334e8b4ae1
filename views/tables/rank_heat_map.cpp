#include "views/tables/rank_heat_map.h"

#include <QVBoxLayout>

#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "views/common/qt_text.h"
#include "views/theme/small_parts.h"
#include "views/theme/theme.h"

namespace warpline {

RankHeatMap::RankHeatMap(Session& session, TablePage& page)
    : session_(session), chart_(new Chart("Communication by rank and step", 60)), task_(session.background()) {
  setFixedWidth(310);
  QLabel* title = makeParagraph(
      "Share of each step in communication. The rank that the others wait for is the faint one.", Tone::Dim);
  title->setFont(uiFont(-1));
  chart_->setMaximumHeight(QWIDGETSIZE_MAX);
  chart_->setFocusPolicy(Qt::NoFocus);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(10, 4, 8, 4);
  layout->addWidget(title);
  layout->addWidget(chart_, 1);
  hide();
  connect(&page, &TablePage::tableShown, this, [this](const TablePtr& table) {
    if (table)
      return task_.start([request = session_.request()](const Job& job) { return rankStepsOf(request, job); },
                         [this](RankSteps steps) {
                           steps_ = std::move(steps);
                           draw();
                         });
    task_.cancel();
    steps_ = {};
    draw();
  });
  connect(&session, &Session::colorsChanged, this, &RankHeatMap::draw);
  connect(chart_, &Chart::dragged, this,
          [this](QPointF /*from*/, QPointF to) { session_.camera().fit(steps_.steps[cellAt(to).second]); });
}

std::pair<std::size_t, std::size_t> RankHeatMap::cellAt(QPointF point) const {
  const auto within = [](double position, std::size_t count) {
    return std::min(static_cast<std::size_t>(std::max(position, 0.0)), count - 1);
  };
  return {within(-point.y(), steps_.cells.size()), within(point.x(), steps_.steps.size())};
}

void RankHeatMap::draw() {
  std::vector<double> shares;
  for (const std::vector<RankSteps::Cell>& rank : steps_.cells) {
    for (std::size_t step = 0; step < rank.size(); ++step)
      shares.push_back(std::min(percentOf(rank[step].communication, steps_.steps[step].length()), 100.0));
  }
  const double most = shares.empty() ? 0 : std::ranges::max(shares);
  setVisible(most > 0);
  if (most == 0) return;
  const auto count = static_cast<double>(steps_.steps.size());
  ChartData chart{
      .x = {0,
            count,
            {{0.5, QString::number(steps_.numbers.front())}, {count - 0.5, QString::number(steps_.numbers.back())}}},
      .y = {-static_cast<double>(steps_.cells.size()), 0},
      .spacesBoxes = count < 60};
  for (std::size_t rank = 0; rank < steps_.cells.size(); ++rank) {
    const double top = -static_cast<double>(rank);
    if (rank % (steps_.cells.size() / 8 + 1) == 0)
      chart.y.ticks.push_back({top - 0.5, toQt(oneLine(steps_.titles[rank], 13))});
    for (std::size_t step = 0; step < steps_.steps.size(); ++step) {
      const auto left = static_cast<double>(step);
      chart.boxes.push_back(
          {{left, left + 1},
           {top - 1, top},
           mix(currentTheme().canvas, currentTheme().accent, shares[rank * steps_.steps.size() + step] / most)});
    }
  }
  chart.describe = [this](QPointF point) {
    const auto [rank, step] = cellAt(point);
    const RankSteps::Cell cell = steps_.cells[rank][step];
    return toQt(oneLine(steps_.titles[rank]) + ", step " + std::to_string(steps_.numbers[step]) + "\n" +
                formatDuration(cell.compute) + " of compute, " + formatDuration(cell.communication) +
                " of communication");
  };
  chart_->setData(std::move(chart));
}

}  // namespace warpline
