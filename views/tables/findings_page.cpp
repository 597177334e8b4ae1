#include "views/tables/findings_page.h"

#include <QHBoxLayout>

#include <cmath>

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

QString sentenceMarkup(const std::string& text) { return toProse(text).toHtmlEscaped(); }

QString findingRow(const Finding& finding, std::size_t index) {
  const Theme& theme = currentTheme();
  const GainText gain = gainTextOf(finding);
  QString links = linkMarkup(QString("show %1").arg(index), "Show\u00A0the\u00A0evidence");
  if (!finding.changes.empty()) links += " · " + linkMarkup(QString("try %1").arg(index), "Try\u00A0it");
  return "<tr><td align=right style='padding:0 12px 7px 0'><b>" +
         tinted(toQt(gain.figure).toHtmlEscaped(), finding.saving.ns == 0 ? theme.dimText : theme.caution) +
         "</b><br><small>" + tinted(toQt(gain.basis).replace(' ', "&nbsp;"), theme.dimText) +
         "</small></td><td style='padding-bottom:7px'><b>" + sentenceMarkup(finding.action) + "</b> " +
         sentenceMarkup(finding.message) + " " + tinted(toProse(finding.advice).toHtmlEscaped(), theme.dimText) + " " +
         links + "</td></tr>";
}

}  // namespace

FindingsPage::FindingsPage(Session& session)
    : session_(session),
      profiling_(session.background()),
      findings_(makeLinkLabel()),
      timeSplit_(new QWidget),
      part_(makeLinkLabel()),
      pathTitle_(makeHeading({})),
      path_(new SplitBar("Where the time goes")),
      pathLegend_(makeLinkLabel()),
      gpus_(new BarList("Time of each GPU")),
      gpuLegend_(makeLinkLabel()) {
  setAccessibleName("Findings");
  setFrameShape(QFrame::NoFrame);
  setWidgetResizable(true);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  findings_->setObjectName("findings");
  part_->setObjectName("run-part");
  pathTitle_->setObjectName("path-title");
  pathLegend_->setObjectName("path-split");
  gpuLegend_->setObjectName("wall-split");
  setTone(part_, Tone::Dim);
  gpus_->setToolTip(plainTip("Measured from each GPU's first kernel to its last."));
  for (QLabel* label : {part_, pathLegend_, gpuLegend_}) label->setFont(uiFont(-1));
  for (QLabel* label : {pathLegend_, gpuLegend_}) label->setFocusPolicy(Qt::NoFocus);
  for (QLabel* label : {findings_, part_, pathTitle_, pathLegend_, gpuLegend_}) {
    label->setWordWrap(true);
    label->setMinimumWidth(1);
  }

  timeSplit_->setLayout(
      makeColumn({pathTitle_, path_, pathLegend_, makeHeading("What each GPU did"), gpus_, gpuLegend_}));
  timeSplit_->layout()->setContentsMargins({});
  auto* page = new QWidget;
  auto* layout = new QHBoxLayout(page);
  layout->setContentsMargins(14, 6, 14, 8);
  layout->setSpacing(24);
  layout->addLayout(makeColumn({findings_, part_}), 2);
  layout->addWidget(timeSplit_, 1);
  setWidget(page);

  connect(path_, &SplitBar::clicked, this, [this] { Q_EMIT session_.tabWanted(kPathTab); });
  connect(&session.diagnoser(), &Diagnoser::changed, this, &FindingsPage::present);
  connect(&session, &Session::colorsChanged, this, &FindingsPage::present);
  connect(findings_, &QLabel::linkActivated, this, &FindingsPage::followLink, Qt::QueuedConnection);
  connect(
      part_, &QLabel::linkActivated, this, [this] { session_.setScope(ScopeMode::WholeTrace); }, Qt::QueuedConnection);
}

void FindingsPage::followLink(const QString& target) {
  const RunOverview* overview = session_.diagnoser().overview();
  const uint index = target.section(' ', 1).toUInt();
  if (overview == nullptr || index >= overview->diagnosis.findings.size()) return;
  const Finding& finding = overview->diagnosis.findings[index];
  target.startsWith("show") ? showEvidence(session_, finding.target) : session_.tryChanges(finding.changes);
}

void FindingsPage::present() {
  const RunOverview* overview = session_.diagnoser().overview();
  profiling_.cancel();
  timeSplit_->setVisible(overview != nullptr);
  showPart(overview != nullptr ? overview->part : "");
  if (overview == nullptr)
    return findings_->setText(tinted(session_.diagnoser().headline().toHtmlEscaped(), currentTheme().dimText));
  showFindings(overview->diagnosis);
  showPath(overview->diagnosis.path);
  gpus_->setBars({});
  gpuLegend_->setText(tinted("Working…", currentTheme().dimText));
  // This reads all the work of the scope, so the verdict does not wait for it.
  profiling_.start([request = session_.request()](const Job& job) { return profileGpus(narrowed(request, job), job); },
                   [this](const GpuProfiles& gpus) { showGpus(*gpus); });
}

void FindingsPage::showPart(const std::string& part) {
  part_->setVisible(!part.empty());
  const bool leavesOut = session_.request().scope.time != kAllTime;
  part_->setText(sentenceMarkup(part) +
                 (leavesOut ? " " + linkMarkup("whole", "Judge\u00A0the\u00A0whole\u00A0trace") : ""));
}

void FindingsPage::showPath(const PathSplit& split) {
  for (QWidget* widget : std::initializer_list<QWidget*>{pathTitle_, path_, pathLegend_})
    widget->setVisible(!split.parts.empty());
  pathTitle_->setText(toProse(split.title()));
  std::vector<SplitBar::Part> parts;
  QStringList legend;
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
  pathLegend_->setText(legend.join(" &nbsp; "));
}

void FindingsPage::showGpus(const std::vector<GpuProfile>& gpus) {
  const WallSplit wall = wallOf(gpus);
  std::vector<BarList::Bar> bars;
  for (const GpuProfile& gpu : std::span(gpus).first(std::min(gpus.size(), kMostGpus))) {
    BarList::Bar& bar = bars.emplace_back(BarList::Bar{
        toQt(oneLine(pathOf(session_.traces(), gpu.gpu), 30)), {}, toQt(formatDuration(gpu.wall.total()))});
    for (const WallPart& part : wallParts())
      bar.parts.push_back({percentOf(gpu.wall.*part.time, gpu.wall.total()) / 100, part.color});
  }
  gpus_->setBars(std::move(bars));
  const auto entryOf = [&](const WallPart& part, Duration time) {
    const QString text = toQt(std::string(part.title) + " " + formatPercent(percentOf(time, wall.total())));
    return tinted("■", part.color) + "&nbsp;" + text.toHtmlEscaped().replace(' ', "&nbsp;");
  };
  const auto [compute, communication, copies, idle] = wallParts();
  QStringList parts;
  if (wall.compute.ns > 0) parts << entryOf(compute, wall.compute);
  if (wall.communication.ns > 0) parts << entryOf(communication, wall.communication);
  if (wall.withoutKernels().ns > 0) parts << entryOf(idle, wall.withoutKernels());
  if (wall.copies.ns > 0) parts.back() += " (" + entryOf(copies, wall.copies) + ")";
  if (gpus.size() > kMostGpus) parts << tinted(QString("of all %1 GPUs").arg(gpus.size()), currentTheme().dimText);
  gpuLegend_->setText(parts.isEmpty() ? tinted("No kernel ran in the scope.", currentTheme().dimText)
                                      : parts.join(" &nbsp; "));
}

void FindingsPage::showFindings(const Diagnosis& diagnosis) {
  const Theme& theme = currentTheme();
  QString rows;
  for (std::size_t i = 0; i < diagnosis.findings.size(); ++i) rows += findingRow(diagnosis.findings[i], i);
  QString text = rows.isEmpty() ? tinted(toQt(kNoFindings), theme.dimText) : "<table>" + rows + "</table>";
  // The line above the timeline then has no finding behind it, or is about both runs.
  if (diagnosis.headline() == nullptr || session_.traces().isComparison())
    text.prepend("<p>" + sentenceMarkup(diagnosis.verdict) + "</p>");
  for (const std::string& note : diagnosis.notes)
    text += "<p><small>" + tinted(sentenceMarkup(note), theme.dimText) + "</small></p>";
  findings_->setText(text);
}

}  // namespace warpline
