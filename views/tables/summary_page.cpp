#include "views/tables/summary_page.h"

#include <QGridLayout>

#include "timeline/analysis/statistics/kernel_stats.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "views/common/column_layout.h"
#include "views/common/qt_text.h"
#include "views/rows/line_text.h"
#include "views/session/navigation.h"
#include "views/session/scoping.h"
#include "views/theme/cause_colors.h"
#include "views/theme/small_parts.h"

namespace warpline {
namespace {

constexpr std::size_t kMostGpus = 16;
constexpr std::size_t kTopKernels = 5;

struct WallPart {
  Duration WallSplit::*time;
  const char* title;
  QRgb color;
};

std::array<WallPart, 4> wallParts() {
  return {{{&WallSplit::compute, "Compute", currentTheme().accent},
           {&WallSplit::communication, "Only communication", colorOf(IdleCause::Communication)},
           {&WallSplit::copies, "including copies", colorOf(IdleCause::Copy)},
           {&WallSplit::idle, "Idle", currentTheme().neutral}}};
}

QString tinted(const QString& markup, QRgb color) {
  return "<span style='color:" + QColor(color).name() + "'>" + markup + "</span>";
}

QString predictionLink(const QString& target) { return linkMarkup(target, "Show\u00A0the\u00A0prediction"); }

}  // namespace

SummaryPage::SummaryPage(Session& session)
    : session_(session),
      verdict_(makeLinkLabel()),
      startUp_(makeLinkLabel()),
      gpus_(new BarList("Time of each GPU")),
      legend_(makeLinkLabel()),
      kernels_(new BarList("Top kernels")),
      findings_(makeLinkLabel()),
      task_(session.background()) {
  setAccessibleName("Summary");
  setFrameShape(QFrame::NoFrame);
  setWidgetResizable(true);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  legend_->setObjectName("wall-split");
  legend_->setFont(uiFont(-1));
  findings_->setObjectName("findings");
  startUp_->setObjectName("start-up");
  verdict_->setObjectName("verdict");
  verdict_->setFont(uiFont(2));
  for (QLabel* label : {verdict_, startUp_, legend_, findings_}) {
    label->setWordWrap(true);
    label->setMinimumWidth(1);
  }
  auto* page = new QWidget;
  auto* lines = new QVBoxLayout(page);
  lines->setContentsMargins(14, 6, 14, 8);
  lines->addWidget(verdict_);
  lines->addWidget(startUp_);
  auto* layout = new QHBoxLayout;
  lines->addLayout(layout, 1);
  layout->setSpacing(28);
  layout->addLayout(makeColumn({makeHeading("Time from the first kernel to the last"), gpus_, legend_, makeDivider(),
                                makeHeading("Top kernels, by share of kernel time"), kernels_}),
                    2);
  layout->addLayout(makeColumn({makeHeading("What to fix first, and the time that it saves"), findings_}), 3);
  setWidget(page);

  connect(&session, &Session::tracesChanged, this, [this] { content_.reset(); });
  connect(&session, &Session::requestChanged, this, &SummaryPage::refresh);
  connect(&session, &Session::colorsChanged, this, &SummaryPage::present);
  connect(
      findings_, &QLabel::linkActivated, this,
      [this](const QString& target) {
        const uint index = target.section(' ', 1).toUInt();
        if (!content_ || index >= content_->summary.findings.size()) return;
        const Finding& finding = content_->summary.findings[index];
        target.startsWith("show") ? goToTarget(session_, finding.target, Zoom::IfTiny)
                                  : session_.showPrediction(finding.changes);
      },
      Qt::QueuedConnection);
  connect(
      verdict_, &QLabel::linkActivated, this,
      [this] {
        if (content_) session_.showPrediction(content_->verdict.changes);
      },
      Qt::QueuedConnection);
  connect(
      startUp_, &QLabel::linkActivated, this,
      [this] { leavesOutStartUp() ? session_.setScope(ScopeMode::WholeTrace) : scopeWithoutWarmUp(session_); },
      Qt::QueuedConnection);
}

void SummaryPage::showEvent(QShowEvent* event) {
  QScrollArea::showEvent(event);
  if (isStale_) refresh();
}

void SummaryPage::refresh() {
  isStale_ = !isVisible() || !session_.hasTraces();
  if (isStale_) return task_.cancel();
  task_.start(
      [asked = session_.request(), mode = session_.scopeMode()](const Job& job) {
        const ReportRequest request = judgedPartOf(asked, job);
        const bool isOfRun = mode == ScopeMode::WholeTrace || mode == ScopeMode::WithoutWarmUp;
        const std::optional<StartUp> startUp = isOfRun ? startUpOf(request, job) : std::nullopt;
        return Content{verdictOf(request, job), summarize(request, job), kernelRows(request, job), startUp,
                       request.scope.followsWarmUp};
      },
      [this](Content content) {
        content_ = std::move(content);
        present();
      });
}

void SummaryPage::present() {
  showStartUp();
  showVerdict();
  if (!content_) {
    gpus_->setBars({});
    kernels_->setBars({});
    legend_->clear();
    return findings_->setText(tinted("Working…", currentTheme().dimText));
  }
  showGpus();
  showKernels();
  showFindings();
}

void SummaryPage::showVerdict() {
  verdict_->setVisible(content_.has_value());
  if (content_)
    verdict_->setText(toQt(content_->verdict.text).toHtmlEscaped() +
                      (content_->verdict.changes.empty() ? "" : " " + predictionLink("verdict")));
}

void SummaryPage::showStartUp() {
  startUp_->setVisible(content_ && content_->startUp);
  if (!content_ || !content_->startUp) return;
  const QString length = toQt(content_->startUp->describe()).toHtmlEscaped();
  startUp_->setText(leavesOutStartUp()
                        ? "Start-up and warm-up (" + length + ") are left out. " + linkMarkup("whole", "Include them")
                        : "Start-up and warm-up (" + length + ") are included. " +
                              linkMarkup("steady", "Leave them out"));
}

void SummaryPage::showGpus() {
  const Summary& summary = content_->summary;
  std::vector<BarList::Bar> bars;
  for (const GpuProfile& gpu : std::span(*summary.gpus).first(std::min(summary.gpus->size(), kMostGpus))) {
    BarList::Bar& bar = bars.emplace_back(BarList::Bar{
        toQt(oneLine(pathOf(session_.traces(), gpu.gpu), 30)), {}, toQt(formatDuration(gpu.wall.total()))});
    for (const WallPart& part : wallParts())
      bar.parts.push_back({percentOf(gpu.wall.*part.time, gpu.wall.total()) / 100, part.color});
  }
  gpus_->setBars(std::move(bars));
  const auto entryOf = [&](const WallPart& part, Duration time) {
    const QString text = toQt(std::string(part.title) + " " + formatPercent(percentOf(time, summary.wall.total())));
    return tinted("■", part.color) + "&nbsp;" + text.toHtmlEscaped().replace(' ', "&nbsp;");
  };
  const auto [compute, communication, copies, idle] = wallParts();
  QStringList parts;
  if (summary.wall.compute.ns > 0) parts << entryOf(compute, summary.wall.compute);
  if (summary.wall.communication.ns > 0) parts << entryOf(communication, summary.wall.communication);
  if (summary.wall.withoutKernels().ns > 0) parts << entryOf(idle, summary.wall.withoutKernels());
  if (summary.wall.copies.ns > 0) parts.back() += " (" + entryOf(copies, summary.wall.copies) + ")";
  if (summary.gpus->size() > kMostGpus)
    parts << tinted(QString("of all %1 GPUs").arg(summary.gpus->size()), currentTheme().dimText);
  legend_->setText(parts.isEmpty() ? tinted("No kernel ran in the scope.", currentTheme().dimText)
                                   : parts.join(" &nbsp; "));
}

void SummaryPage::showKernels() {
  std::vector<BarList::Bar> bars;
  for (const KernelRow& kernel : std::span(content_->kernels).first(std::min(content_->kernels.size(), kTopKernels))) {
    bars.push_back({toQt(oneLine(session_.traces().shortName(kernel.name), 30)),
                    {{kernel.sharePercent / 100, session_.colors().ofEvent(kernel.durations.longestEvent)}},
                    toQt(displayText(kernel.sharePercent, ColumnType::Share))});
  }
  kernels_->setBars(std::move(bars));
}

void SummaryPage::showFindings() {
  const Theme& theme = currentTheme();
  const Summary& summary = content_->summary;
  QString rows;
  for (std::size_t i = 0; i < summary.findings.size(); ++i) {
    const Finding& finding = summary.findings[i];
    const QString cost =
        finding.cost.ns == 0
            ? "note"
            : toQt((finding.changes.empty() ? "≤ " : "") + formatDuration(finding.cost)).replace(' ', "&nbsp;");
    rows += "<tr><td align=right style='padding:0 12px 7px 0'>" + tinted(cost, theme.caution) +
            "</td><td style='padding-bottom:7px'>" + toQt(finding.message).toHtmlEscaped() + " " +
            linkMarkup(QString("show %1").arg(i), "Show") +
            (finding.changes.empty() ? "" : " · " + predictionLink(QString("predict %1").arg(i))) + "<br>" +
            tinted(toQt(finding.advice).toHtmlEscaped(), theme.dimText) + "</td></tr>";
  }
  findings_->setText(rows.isEmpty() ? tinted(toQt(describeNoFindings(summary)).toHtmlEscaped(), theme.dimText)
                                    : "<table>" + rows + "</table>");
}

}  // namespace warpline
