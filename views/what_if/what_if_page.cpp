#include "views/what_if/what_if_page.h"

#include <fmt/format.h>

#include <QHBoxLayout>

#include <algorithm>
#include <cmath>

#include "timeline/analysis/steps/run_part.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "views/common/column_layout.h"
#include "views/common/qt_text.h"
#include "views/theme/small_parts.h"
#include "views/theme/theme.h"

namespace warpline {
namespace {

/// `ofScope` is the change of the whole, in percent.
std::string headlineOf(const PredictedSteps& steps, double ofScope) {
  const char* subject = steps.count > 0 ? "A step" : "The scope";
  const double change = percentOf(steps.predictedMean - steps.measuredMean, steps.measuredMean);
  if (std::abs(change) < 0.5)
    return fmt::format("{} would still take about {}.", subject, formatDuration(steps.measuredMean));
  const auto lessOrMore = [](double percent) {
    return formatPercent(std::round(std::abs(percent))) + (percent < 0 ? " less" : " more");
  };
  // Findings give the share of the whole.
  const std::string whole =
      std::abs(ofScope - change) < 1.5 ? "" : " The whole scope would take " + lessOrMore(ofScope) + ".";
  return fmt::format("{} would take about {} instead of {}, which is {}.{}", subject,
                     formatDuration(steps.predictedMean), formatDuration(steps.measuredMean), lessOrMore(change),
                     whole);
}

}  // namespace

WhatIfPage::WhatIfPage(Session& session)
    : session_(session),
      changes_(new ChangeList(session)),
      hint_(makeParagraph(
          "Choose Try it beside a finding. Or right-click a kernel, a copy, a range, a function or a call, and "
          "choose What if. Changes add up here.",
          Tone::Dim)),
      results_(new QWidget),
      headline_(makeParagraph()),
      bottleneck_(makeParagraph()),
      assumptions_(makeParagraph({}, Tone::Dim)),
      steps_(new StepComparison(session)),
      curveTitle_(makeHeading({})),
      chart_(new Chart("Gain against factor", 116)),
      predicting_(session.background()),
      tracing_(session.background()) {
  setAccessibleName("What if");
  setFrameShape(QFrame::NoFrame);
  setWidgetResizable(true);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  headline_->setObjectName("prediction");
  headline_->setFont(uiFont(2));
  bottleneck_->setObjectName("next-bottleneck");
  assumptions_->setObjectName("assumptions");
  assumptions_->setFont(uiFont(-1));
  chart_->setFixedWidth(230);
  chart_->setFocusPolicy(Qt::NoFocus);

  auto* pictures = new QHBoxLayout;
  pictures->setSpacing(20);
  pictures->addLayout(makeColumn({bottleneck_, steps_}), 1);
  pictures->addLayout(makeColumn({curveTitle_, chart_}));
  QVBoxLayout* results = makeColumn({headline_, assumptions_});
  results->setContentsMargins({});
  results->insertLayout(1, pictures);
  results_->setLayout(results);
  auto* page = new QWidget;
  auto* layout = new QHBoxLayout(page);
  layout->setContentsMargins(14, 6, 14, 8);
  layout->setSpacing(28);
  layout->addLayout(makeColumn({changes_, hint_}), 1);
  layout->addWidget(results_, 3);
  setWidget(page);

  connect(&session, &Session::tracesChanged, this, [this] {
    curve_.reset();
    tracing_.cancel();
    steps_->setSteps({});
  });
  connect(&session, &Session::changesChanged, this, &WhatIfPage::refresh);
  connect(&session, &Session::requestChanged, this, &WhatIfPage::refresh);
  connect(&session, &Session::colorsChanged, steps_, qOverload<>(&QWidget::update));
}

void WhatIfPage::showEvent(QShowEvent* event) {
  QScrollArea::showEvent(event);
  if (isStale_) refresh();
}

void WhatIfPage::refresh() {
  isStale_ = !isVisible();
  hint_->setVisible(session_.changes().size() < 2);
  if (isStale_ || session_.changes().empty()) {
    results_->hide();
    return predicting_.cancel();
  }
  predicting_.start(
      [asked = session_.request(), changes = session_.changes()](const Job& job) {
        const ReportRequest request = narrowed(asked, job);
        Outcome outcome{predict(request, changes, GraphSize::Quick, job)};
        if (outcome.prediction.predicted) outcome.steps = stepsOf(request, outcome.prediction, job);
        return outcome;
      },
      [this](Outcome outcome) { present(std::move(outcome)); });
}

void WhatIfPage::present(Outcome outcome) {
  const Prediction& prediction = outcome.prediction;
  const std::optional<double> change = prediction.changePercent();
  gainPercent_ = change ? std::optional(-*change) : std::nullopt;
  results_->show();
  changes_->showMatches(prediction.matches);
  headline_->setText(change ? toProse(headlineOf(outcome.steps, *change))
                            : "The trace cannot support this prediction.");
  bottleneck_->setText(
      toProse(prediction.nextBottleneck.empty() ? "" : "The limit would then be " + prediction.nextBottleneck + "."));
  bottleneck_->setVisible(change.has_value());
  assumptions_->setText(toProse((change ? "Assumptions: " : "") + joined(prediction.assumptions, " ")));
  steps_->setVisible(change.has_value());
  steps_->setSteps(std::move(outcome.steps));
  traceCurve();
  drawCurve();
}

void WhatIfPage::traceCurve() {
  std::optional<Curve> wanted;
  if (const std::optional<std::size_t> index = changes_->current(); index && gainPercent_) {
    wanted = {session_.request().scope, session_.changes(), *index};
    wanted->changes[*index].amount = 1;
  }
  if (std::exchange(curve_, wanted) == wanted) return;
  gains_.clear();
  if (!wanted) return tracing_.cancel();
  tracing_.start(
      [asked = session_.request(), curve = *wanted,
       dial = dialOf(session_.changes()[wanted->index]).value()](const Job& job) {
        constexpr int kPoints = 20;
        const GraphPtr graph = dependencyGraphOf(narrowed(asked, job), GraphSize::Quick, job);
        Changes changes = curve.changes;
        std::vector<QPointF> gains;
        for (int i = 0; i <= kPoints; ++i) {
          // At the lowest rates a copy takes so long that nothing else of the curve would show.
          const double amount = changes[curve.index].amount =
              dial.unit * dial.highest * std::max(i, 2 * dial.lowest) / kPoints;
          gains.emplace_back(amount,
                             percentOf(gainOf(*asked.traces, *graph, changes, job).time, graph->span().length()));
        }
        return gains;
      },
      [this](std::vector<QPointF> gains) {
        gains_ = std::move(gains);
        drawCurve();
      });
}

void WhatIfPage::drawCurve() {
  // The list may have changed while the curve was traced.
  const bool hasCurve = curve_ && gainPercent_ && curve_->index < session_.changes().size();
  curveTitle_->setVisible(hasCurve);
  chart_->setVisible(hasCurve);
  if (!hasCurve || gains_.empty()) return chart_->setData({});
  const Change& change = session_.changes()[curve_->index];
  const bool isRate = change.kind == ChangeKind::Pinned;
  curveTitle_->setText(isRate ? "Gain against rate" : "Gain against factor");
  const auto [least, most] = std::ranges::minmax(gains_, {}, &QPointF::y);
  const double top = std::max(std::ceil(most.y()), 1.0);
  const double bottom = std::min(std::floor(least.y()), 0.0);
  const double widest = gains_.back().x();
  ChartData chart{.x = {0, widest},
                  .y = {bottom, top},
                  .line = gains_,
                  .marker = QPointF(change.amount, std::clamp(*gainPercent_, bottom, top))};
  for (const double x : {0.0, widest / 4, widest / 2, widest})
    chart.x.ticks.push_back({x, toQt(formatNumber(x)) + (isRate ? (x == widest ? " GB/s" : "") : "×")});
  for (const double y : {bottom, 0.0, top}) {
    if (y == 0 || std::abs(y) * 7 > top - bottom) chart.y.ticks.push_back({y, QString::number(y) + "%"});
  }
  chart_->setData(std::move(chart));
}

}  // namespace warpline
