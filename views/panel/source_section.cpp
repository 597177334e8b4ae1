#include "views/panel/source_section.h"

#include <QFileDialog>
#include <QFontDatabase>

#include "timeline/analysis/source/line_table.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "views/common/qt_text.h"
#include "views/session/navigation.h"
#include "views/theme/small_parts.h"
#include "views/theme/theme.h"

namespace warpline {
namespace {

QLabel* makeWrappingLinks(const QString& name) {
  QLabel* label = makeLinkLabel();
  label->setObjectName(name);
  label->setWordWrap(true);
  label->setMinimumWidth(1);
  setTone(label, Tone::Dim);
  return label;
}

QString shortened(std::string_view text) {
  constexpr std::size_t kLongest = 36;
  return toQt(oneLine(text, kLongest));
}

QString excerptMarkup(const Excerpt& excerpt, int marked, const QFontMetrics& metrics, int width) {
  const Theme& theme = currentTheme();
  QString rows;
  int number = excerpt.firstLine;
  for (const QString& line : excerpt.lines) {
    const bool isMarked = number == marked;
    rows += QString(
                "<tr bgcolor=%1><td align=right style='color:%2; padding:0 6px 0 3px'>%3</td>"
                "<td width=100% style='color:%4; white-space:pre-wrap'>%5</td></tr>")
                .arg(QColor(isMarked ? theme.selection : theme.field).name(), QColor(theme.dimText).name(),
                     QString::number(number++), QColor(isMarked ? theme.text : theme.dimText).name(),
                     // Only the line itself is worth wrapping.
                     (isMarked ? line : metrics.elidedText(line, Qt::ElideRight, width)).toHtmlEscaped());
  }
  return "<table width=100% cellspacing=0 cellpadding=0>" + rows + "</table>";
}

}  // namespace

QString fileNoteOf(const Excerpt& excerpt, const QString& recorded, const Trace& trace) {
  const QString locate = " " + linkMarkup("locate", "Locate it…");
  if (excerpt.path.isEmpty()) return "The file is not on this machine." + locate;
  if (excerpt.isWithheld)
    return "The trace names " + toQt(oneLine(excerpt.path.toStdString(), 80)).toHtmlEscaped() + " on this machine. " +
           linkMarkup("allow", "Show it");
  if (excerpt.lines.isEmpty()) return "The file that was found does not have this line." + locate;
  // A copy's date says nothing.
  const bool isNewer = excerpt.path == recorded && trace.facts().hasWallClock != 0 &&
                       excerpt.modified.toMSecsSinceEpoch() > trace.facts().wallClockOrigin / kMillisecond.ns;
  return isNewer ? "The file has changed since it was recorded, so the line may have moved." : "";
}

SourceSection::SourceSection(Session& session)
    : FoldSection("source", "Source", "Where this is in your code, by the stack that was recorded with its call."),
      session_(session),
      open_(makeLinkLabel(linkMarkup("open", "Open in editor"))),
      places_(makeWrappingLinks("source-places")),
      code_(makeLinkLabel()),
      fileNote_(makeWrappingLinks("source-file-note")),
      stack_(makeWrappingLinks("source-stack")),
      note_(makeParagraph({}, Tone::Dim)),
      task_(session.background()) {
  setObjectName("source");
  open_->setObjectName("source-open");
  open_->setToolTip("Open this line in your editor (E)");
  note_->setObjectName("source-note");
  QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
  font.setPixelSize(uiFont(-2).pixelSize());
  code_->setObjectName("source-excerpt");
  code_->setFont(font);
  code_->setWordWrap(true);
  code_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  code_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  addToHeading(open_);
  add({places_, code_, fileNote_, stack_, note_});
  hide();
  // Queued, because following a link rewrites the label that sent it.
  for (QLabel* label : {open_, places_, fileNote_, stack_})
    connect(label, &QLabel::linkActivated, this, &SourceSection::follow, Qt::QueuedConnection);
  connect(&session, &Session::selectionChanged, this, &SourceSection::followSelection);
  connect(&session, &Session::tracesChanged, this, [this] {
    allowedFiles_.clear();
    followSelection();
  });
  connect(&session, &Session::colorsChanged, this, &SourceSection::followSelection);
}

void SourceSection::setFolders(SourceFolders folders) {
  folders_ = std::move(folders);
  if (task_.job() == nullptr) showPlace(shown_);
  Q_EMIT foldersChanged();
  Q_EMIT filesChanged();
}

void SourceSection::followSelection() {
  isEditorWanted_ = false;
  shown_ = nullptr;
  source_ = {};
  if (!session_.selection()) {
    hide();
    return task_.cancel();
  }
  task_.start([traces = session_.request().traces,
               event = session_.selection()->event](const Job& job) { return sourceOf(*traces, event, job); },
              [this](EventSource source) {
                source_ = std::move(source);
                const SourcePlace* defined = source_.definition ? &*source_.definition : nullptr;
                const bool hasLine = source_.chosen && source_.frames[*source_.chosen].line > 0;
                showPlace(hasLine ? &source_.frames[*source_.chosen] : defined);
              });
}

void SourceSection::follow(const QString& link) {
  const std::size_t position = link.section(' ', 1).toUInt();
  if (link == "open") openInEditor();
  if (link == "locate" && shown_ != nullptr) askForFile(toQt(shown_->file));
  if (link == "allow" && shown_ != nullptr) allow(excerpt_.path);
  if (link == "definition" && source_.definition) showPlace(&*source_.definition);
  if (link.startsWith("frame") && position < source_.frames.size()) showPlace(&source_.frames[position]);
  if (link.startsWith("range") && position < source_.capturedIn.size())
    goToEvent(session_, source_.capturedIn[position], Zoom::IfTiny);
  if (link != "fold") return;
  showsAllFrames_ = !showsAllFrames_;
  showStack();
}

void SourceSection::showPlace(const SourcePlace* place) {
  shown_ = place;
  const auto finish = [this](Excerpt excerpt) {
    excerpt_ = std::move(excerpt);
    showStack();
    showExcerpt();
    setVisible(!source_.isEmpty());
    if (std::exchange(isEditorWanted_, false)) openInEditor();
  };
  if (place == nullptr) return finish({});
  task_.start([folders = folders_, allowed = allowedFiles_, place = *place,
               trace = fromPath(session_.traces().path(session_.selection()->event.trace))](
                  const Job& /*job*/) { return folders.read(toQt(place.file), trace, allowed, place.line, 2); },
              finish);
}

void SourceSection::showStack() {
  const auto markupOf = [this](const SourcePlace& place, const QString& link) {
    const QString title = shortened(place.title);
    if (&place == shown_)
      return QString("<b style='color:%1'>%2</b>").arg(QColor(currentTheme().text).name(), title.toHtmlEscaped());
    return place.line > 0 ? linkMarkup(link, title) : title.toHtmlEscaped();
  };
  const auto frameMarkup = [&](std::size_t i) {
    const SourcePlace& frame = source_.frames[i];
    return markupOf(frame, QString("frame %1").arg(i)) + (frame.function.empty() || frame.title.empty() ? "" : " · ") +
           shortened(frame.function).toHtmlEscaped();
  };
  QStringList places;
  if (source_.chosen) places << toQt(source_.relation) + " " + frameMarkup(*source_.chosen);
  if (source_.definition) places << "Defined at " + markupOf(*source_.definition, "definition");
  QStringList ranges;
  for (const EventRef range : source_.capturedIn)
    ranges << linkMarkup(QString("range %1").arg(ranges.size()),
                         shortened(session_.traces().shortName(session_.traces().nameOf(range))));
  if (!ranges.isEmpty()) places << "Captured in " + ranges.join(" › ");

  constexpr qsizetype kMostCallers = 5;
  QStringList frames;
  for (std::size_t i = 0; i < source_.frames.size(); ++i) {
    if (showsAllFrames_) {
      frames << frameMarkup(i);
    } else if (source_.frames[i].isOwn && i != source_.chosen && frames.size() < kMostCallers) {
      frames << "from " + frameMarkup(i);
    }
  }
  const auto count = std::ssize(source_.frames);
  if (showsAllFrames_ && count > 0) {
    frames.prepend(linkMarkup("fold", "Show only your own frames"));
  } else if (count > frames.size() + (source_.chosen ? 1 : 0)) {
    frames << linkMarkup("fold", "Show all " + toQt(formatCount(count, "frame")));
  }
  for (const auto& [label, text] :
       {std::pair(places_, places.join("<br>")), {stack_, frames.join("<br>")}, {note_, toQt(source_.note)}}) {
    label->setText(text);
    label->setVisible(!text.isEmpty());
  }
}

void SourceSection::showExcerpt() {
  open_->setVisible(!excerpt_.path.isEmpty());
  code_->setVisible(!excerpt_.lines.isEmpty());
  fileNote_->hide();
  if (shown_ == nullptr) return;
  constexpr int kNumberWidth = 48;
  code_->setText(excerptMarkup(excerpt_, shown_->line, code_->fontMetrics(),
                               std::max(parentWidget()->width(), 300) - kNumberWidth));
  code_->setToolTip(plainTip(excerpt_.path));
  const QString recorded = toQt(shown_->file);
  fileNote_->setText(fileNoteOf(excerpt_, recorded, session_.traces()[session_.selection()->event.trace]));
  fileNote_->setToolTip(plainTip(recorded));
  fileNote_->setVisible(!fileNote_->text().isEmpty());
}

void SourceSection::openInEditor() {
  isEditorWanted_ = task_.job() != nullptr;
  if (isEditorWanted_) return;
  if (shown_ == nullptr)
    return Q_EMIT session_.statusMessage(source_.frames.empty()
                                             ? "The selection has no stack. " + toQt(kHowToRecordStacks)
                                             : "The selection has no line of your own code.");
  if (excerpt_.path.isEmpty()) return askForFile(toQt(shown_->file));
  Q_EMIT editorWanted(excerpt_.path, shown_->line);
}

void SourceSection::allow(const QString& path) {
  allowedFiles_ << path;
  if (task_.job() == nullptr) showPlace(shown_);
  Q_EMIT filesChanged();
}

void SourceSection::askForFile(const QString& recorded) {
  auto* dialog = new QFileDialog(this, "Where is " + toQt(oneLine(recorded.toStdString(), 100)) + " on this machine?");
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setFileMode(QFileDialog::ExistingFile);
  connect(dialog, &QFileDialog::fileSelected, this, [this, recorded](const QString& local) {
    SourceFolders folders = folders_;
    folders.remap(recorded, local);
    setFolders(std::move(folders));
  });
  dialog->open();
}

}  // namespace warpline
