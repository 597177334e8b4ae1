#include "views/panel/hot_lines_section.h"

#include <QSplitter>
#include <QVBoxLayout>

#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "views/common/qt_text.h"
#include "views/panel/hot_source_pane.h"
#include "views/theme/small_parts.h"
#include "views/theme/theme.h"

namespace warpline {
namespace {

std::string_view nameOfMeasured(const MeasuredKernel& kernel) { return kernel.source->shortName(kernel.launch->name); }

/// The kernel of that name in the other run of a comparison, if it has lines; or null.
const MeasuredKernel* namesakeOf(const TraceSet& traces, const MeasuredKernel& kernel) {
  for (const MeasuredKernel& other : MeasuredKernels::of(traces).all()) {
    if (traces.side(other.trace) != traces.side(kernel.trace) && other.samples != nullptr &&
        other.samples->hasLines() && nameOfMeasured(other) == nameOfMeasured(kernel))
      return &other;
  }
  return nullptr;
}

QString hotLinesMarkup(const SampleProfile& samples, bool isOfLibrary) {
  constexpr std::size_t kMostLines = 3;
  constexpr double kLeastPercent = 1;
  QStringList lines;
  for (const HotLine& line : std::span(samples.lines).first(std::min(samples.lines.size(), kMostLines))) {
    if (line.percent < kLeastPercent) break;
    const QString place = line.place.line > 0
                              ? linkMarkup(QString::number(lines.size()), toQt(oneLine(line.place.place(), 40)))
                              : "Without lines";
    lines << QString("<b>%1</b>&nbsp; %2<br><font color=%3>%4</font>")
                 .arg(toQt(formatPercent(std::round(line.percent))), place, QColor(currentTheme().dimText).name(),
                      toQt(line.describeReasons()).toHtmlEscaped());
  }
  if (!samples.hasLines() && !isOfLibrary) lines << toQt(kHowToGetLines);
  return lines.join("<br>");
}

}  // namespace

HotLinesSection::HotLinesSection(Session& session, SourceSection& files)
    : FoldSection("hot-lines", "Hot lines",
                  "The lines that cause the most of this kernel's samples, in all its launches."),
      session_(session),
      files_(files),
      open_(makeLinkLabel(linkMarkup("0", "Show the source"))),
      lines_(makeLinkLabel()) {
  open_->setObjectName("hot-lines-open");
  open_->setToolTip("Show the kernel's source, with the time of each line (Shift+E)");
  lines_->setObjectName("hot-lines");
  lines_->setWordWrap(true);
  lines_->setMinimumWidth(1);
  addToHeading(open_);
  add({lines_});
  hide();
  for (QLabel* label : {open_, lines_})
    connect(label, &QLabel::linkActivated, this, [this](const QString& rank) { showSource(rank.toUInt()); });
  connect(&session, &Session::tracesChanged, this, [this] {
    if (window_) window_->close();
  });
}

void HotLinesSection::showKernel(const std::optional<JudgedKernel>& kernel) {
  kernel_ = kernel && kernel->measured->samples != nullptr ? kernel->measured : nullptr;
  setVisible(kernel_ != nullptr);
  if (!kernel || kernel_ == nullptr) return;
  open_->setVisible(kernel_->samples->hasLines());
  lines_->setText(hotLinesMarkup(*kernel_->samples, kernel->shape.isOfLibrary));
}

void HotLinesSection::showSource(std::size_t rank) {
  if (kernel_ == nullptr)
    return Q_EMIT session_.statusMessage("The selection has no samples. To get them, record with --kernel-samples.");
  if (!kernel_->samples->hasLines())
    return Q_EMIT session_.statusMessage("The kernel has no lines. " + toQt(kHowToGetLines));
  if (window_) window_->close();
  const TraceSet& traces = session_.traces();
  std::vector<const MeasuredKernel*> kernels{kernel_};
  if (const MeasuredKernel* other = namesakeOf(traces, *kernel_))
    kernels.insert(traces.side(other->trace) == Side::Before ? kernels.begin() : kernels.end(), other);

  window_ = new QDialog(window());
  window_->setObjectName("hot-source-window");
  window_->setAttribute(Qt::WA_DeleteOnClose);
  const QString name = toQt(oneLine(nameOfMeasured(*kernel_), 80));
  window_->setWindowTitle("Hot lines of " + name);
  auto* panes = new QSplitter(Qt::Vertical);
  (new QVBoxLayout(window_))->addWidget(panes);
  for (const MeasuredKernel* kernel : kernels) {
    const QString side = traces.side(kernel->trace) == Side::Before ? "Before: " : "After: ";
    auto* pane = new HotSourcePane(session_, files_, *kernel, (traces.isComparison() ? side : "") + name);
    panes->addWidget(pane);
    if (kernel != kernel_) continue;
    pane->setFocus();
    if (const std::vector<HotLine>& lines = kernel->samples->lines; rank < lines.size() && lines[rank].place.line > 0)
      pane->goTo(lines[rank].place);
  }
  window_->resize(window()->size() * 0.85);
  window_->show();
}

}  // namespace warpline
