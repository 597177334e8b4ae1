#include "views/tables/summary_page.h"

#include <QGridLayout>

#include <cmath>

#include "timeline/analysis/statistics/kernel_stats.h"
#include "timeline/analysis/steps/run_part.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "views/common/column_layout.h"
#include "views/common/qt_text.h"
#include "views/rows/line_text.h"
#include "views/session/navigation.h"
#include "views/tables/tabs.h"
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

/// As markup in which no line breaks within "GB/s".
QString sentenceMarkup(const std::string& text) { return toQt(text).toHtmlEscaped().replace("B/s", "B/\u2060s"); }

QString predictionLink(const QString& target) { return linkMarkup(target, "Show\u00A0the\u00A0prediction"); }

}  // namespace

SummaryPage::SummaryPage(Session& session)
    : session_(session),
      verdict_(makeLinkLabel()),
      part_(makeLinkLabel()),
      pathTitle_(makeLinkLabel()),
      path_(new SplitBar("Where the time goes")),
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
  part_->setObjectName("run-part");
  verdict_->setObjectName("verdict");
  verdict_->setFont(uiFont(2));
  setTone(part_, Tone::Dim);
  part_->setFont(uiFont(-1));
  pathTitle_->setObjectName("path-split");
  pathTitle_->setFont(uiFont(-1));
  pathTitle_->setFocusPolicy(Qt::NoFocus);
  gpus_->setToolTip(plainTip("Measured from each GPU's first kernel to its last."));
  kernels_->setToolTip(plainTip("Each kernel's share of the measured time of all kernels."));
  for (QLabel* label : {verdict_, part_, pathTitle_, legend_, findings_}) {
    label->setWordWrap(true);
    label->setMinimumWidth(1);
  }
  auto* page = new QWidget;
  auto* lines = new QVBoxLayout(page);
  lines->setContentsMargins(14, 6, 14, 8);
  lines->addWidget(verdict_);
  lines->addWidget(part_);
  lines->addWidget(path_);
  lines->addWidget(pathTitle_);
  lines->addSpacing(4);
  auto* layout = new QHBoxLayout;
  lines->addLayout(layout, 1);
  layout->setSpacing(28);
  layout->addLayout(makeColumn({makeHeading("What to fix first, and the share of the time that it saves"), findings_}),
                    5);
  layout->addLayout(makeColumn({makeHeading("What each GPU did"), gpus_, legend_, makeDivider(),
                                makeHeading("Top kernels, by share of kernel time"), kernels_}),
                    3);
  setWidget(page);
  connect(path_, &SplitBar::clicked, this, [this] { Q_EMIT session_.tabWanted(kPathTab); });

  task_.showFaultsWith([this](const QString& message) {
    content_.reset();
    present();
    findings_->setText(tinted(message, currentTheme().dimText));
  });
  connect(&session, &Session::tracesChanged, this, [this] { content_.reset(); });
  connect(&session, &Session::requestChanged, this, &SummaryPage::refresh);
  connect(&session, &Session::colorsChanged, this, &SummaryPage::present);
  const auto followLink = [this](const QString& target) {
    const uint index = target.section(' ', 1).toUInt();
    if (!content_ || index >= content_->diagnosis.findings.size()) return;
    const Finding& finding = content_->diagnosis.findings[index];
    target.startsWith("show") ? showEvidence(session_, finding.target) : session_.showPrediction(finding.changes);
  };
  for (QLabel* label : {verdict_, findings_})
    connect(label, &QLabel::linkActivated, this, followLink, Qt::QueuedConnection);
  connect(
      part_, &QLabel::linkActivated, this, [this] { session_.setScope(ScopeMode::WholeTrace); }, Qt::QueuedConnection);
}

void SummaryPage::showEvent(QShowEvent* event) {
  QScrollArea::showEvent(event);
  if (isStale_) refresh();
}

void SummaryPage::refresh() {
  isStale_ = !isVisible() || !session_.hasTraces();
  if (isStale_) return task_.cancel();
  task_.start(
      [request = session_.request()](const Job& job) {
        return std::pair(overviewOf(request, job), kernelRows(narrowed(request, job), job));
      },
      [this](std::pair<RunOverview, std::vector<KernelRow>> content) {
        std::tie(content_, topKernels_) = std::move(content);
        present();
      });
}

void SummaryPage::present() {
  showPart();
  showVerdict();
  showPath();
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
  if (!content_) return;
  const Finding* first = content_->diagnosis.headline();
  verdict_->setText(sentenceMarkup(content_->diagnosis.verdict) +
                    (first == nullptr || first->changes.empty() ? "" : " " + predictionLink("predict 0")));
}

void SummaryPage::showPart() {
  part_->setVisible(content_ && !content_->part.empty());
  if (!content_) return;
  part_->setText(toQt(content_->part).toHtmlEscaped() +
                 (session_.request().scope.time == kAllTime
                      ? ""
                      : " " + linkMarkup("whole", "Judge\u00A0the\u00A0whole\u00A0trace")));
}

void SummaryPage::showPath() {
  const bool hasPath = content_ && !content_->diagnosis.path.parts.empty();
  for (QWidget* widget : std::initializer_list<QWidget*>{path_, pathTitle_}) widget->setVisible(hasPath);
  if (!hasPath) return;
  const PathSplit& split = content_->diagnosis.path;
  std::vector<SplitBar::Part> parts;
  QStringList legend{tinted(toQt(split.title()).toHtmlEscaped() + ":", currentTheme().dimText)};
  for (const PathSplit::Part& part : split.parts) {
    const double percent = percentOf(part.time, split.total);
    const QString title = toQt(titleOf(part.kind));
    const QString label = title + " " + toQt(formatDuration(part.time));
    const QString leader = toQt(part.leader + " " + formatDuration(part.leaderTime));
    const QString whole = part.leader.empty() ? label : label + ", of which " + leader;
    parts.push_back(
        {percent / 100, colorOf(part.kind), {whole, label, title}, whole + "\nClick for the critical path."});
    if (percent >= 1)
      legend << tinted("■", colorOf(part.kind)) + "&nbsp;" +
                    QString(title + " " + toQt(formatPercent(std::round(percent)))).replace(' ', "&nbsp;");
  }
  path_->setParts(std::move(parts));
  pathTitle_->setText(legend.join(" &nbsp; "));
}

void SummaryPage::showGpus() {
  const RunOverview& summary = *content_;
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
  for (const KernelRow& kernel : std::span(topKernels_).first(std::min(topKernels_.size(), kTopKernels))) {
    bars.push_back({toQt(oneLine(session_.traces().shortName(kernel.name), 30)),
                    {{kernel.sharePercent / 100, session_.colors().ofEvent(kernel.durations.longestEvent)}},
                    toQt(displayText(kernel.sharePercent, ColumnType::Share))});
  }
  kernels_->setBars(std::move(bars));
}

void SummaryPage::showFindings() {
  const Theme& theme = currentTheme();
  const Diagnosis& summary = content_->diagnosis;
  QString rows;
  for (std::size_t i = 0; i < summary.findings.size(); ++i) {
    const Finding& finding = summary.findings[i];
    const GainText gain = gainTextOf(finding);
    rows += "<tr><td align=right style='padding:0 12px 7px 0'><b>" +
            tinted(toQt(gain.figure).toHtmlEscaped(), finding.saving.ns == 0 ? theme.dimText : theme.caution) +
            "</b><br><small>" + tinted(toQt(gain.basis).replace(' ', "&nbsp;"), theme.dimText) +
            "</small></td><td style='padding-bottom:7px'>" + sentenceMarkup(finding.message) + " " +
            linkMarkup(QString("show %1").arg(i), "Show\u00A0an\u00A0example") +
            (finding.changes.empty() ? "" : " · " + predictionLink(QString("predict %1").arg(i))) + "<br>" +
            tinted(toQt(finding.advice).toHtmlEscaped(), theme.dimText) + "</td></tr>";
  }
  QString text = rows.isEmpty() ? tinted(toQt(kNoFindings), theme.dimText) : "<table>" + rows + "</table>";
  for (const std::string& note : summary.notes)
    text += "<p><small>" + tinted(sentenceMarkup(note), theme.dimText) + "</small></p>";
  findings_->setText(text);
}

}  // namespace warpline
