#include "views/search/search_box.h"

#include <QHBoxLayout>
#include <QKeyEvent>

#include <utility>

#include "timeline/base/units.h"
#include "views/common/qt_text.h"
#include "views/session/navigation.h"
#include "views/theme/small_parts.h"

namespace warpline {

SearchBox::SearchBox(Session& session) : session_(session), input_(new QLineEdit), count_(makeLabel({}, Tone::Dim)) {
  input_->setObjectName("search");
  input_->setAccessibleName("Search events");
  input_->setPlaceholderText("Search events (Ctrl+F)");
  input_->setToolTip(
      plainTip("Words, \"quoted text\", /regular expressions/ and terms, which must all hold:\n"
               "dur>1ms   regs>=128   occupancy<50   stream=7   shared>48K   grid<132   bytes>=1M   kind=call\n"
               "Any field or argument works too:  \"In msg nelems\">1000000   \"Input type\"~BFloat16\n"
               "Enter and Shift+Enter step through the matches."));
  input_->setClearButtonEnabled(true);
  input_->setFixedWidth(240);
  input_->installEventFilter(this);
  count_->setObjectName("match-count");
  count_->hide();
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(5, 0, 5, 0);
  layout->addWidget(input_);
  layout->addWidget(count_);
  setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
  connect(&session, &Session::tracesChanged, input_, [this] {
    if (!session_.hasTraces()) input_->clear();
  });
  connect(input_, &QLineEdit::textChanged, this, &SearchBox::search);
  connect(&session.highlighter(), &Highlighter::changed, this, &SearchBox::followHighlight);
  connect(&session, &Session::selectionChanged, this, &SearchBox::showCount);
}

void SearchBox::search() {
  isSearching_ = stepsWhenDone_ = false;
  delete std::exchange(error_, nullptr);
  input_->setAccessibleDescription({});
  if (input_->text().trimmed().isEmpty()) {
    if (session_.highlighter().isSearch()) session_.highlighter().clear();
    return;
  }
  try {
    session_.highlighter().search(session_.request(),
                                  SearchTerms(input_->text().toStdString(), FieldCatalog::of(session_.traces())));
    isSearching_ = true;
  } catch (const InputError& error) {
    session_.highlighter().clear();
    error_ = makeParagraph(toQt(error.what()));
    error_->setObjectName("search-error");
    error_->setParent(window());
    error_->setStyleSheet(QString("background: %1; color: %2; border: 1px solid %2; border-radius: 4px; padding: 5px;")
                              .arg(QColor(currentTheme().field).name(), QColor(currentTheme().caution).name()));
    constexpr int kWidth = 420;
    error_->ensurePolished();
    error_->setGeometry(
        {input_->mapTo(window(), QPoint(0, input_->height() + 3)), QSize(kWidth, error_->heightForWidth(kWidth))});
    error_->show();
    input_->setAccessibleDescription(error_->text());
  }
}

void SearchBox::followHighlight() {
  // Something else has cleared or replaced the search.
  if (isSearching_ && !session_.highlighter().isSearch()) input_->clear();
  showCount();
  if (std::exchange(stepsWhenDone_, false) && session_.highlight() != nullptr)
    stepThroughMatches(session_, Direction::Next);
}

void SearchBox::showCount() {
  const Highlight* highlight = session_.highlight();
  count_->setVisible(highlight != nullptr);
  if (highlight == nullptr) return;
  const Matches& matches = *highlight->matches;
  std::string text = session_.highlighter().isSearch()
                         ? formatCount(matches.count(), "match")
                         : formatCount(matches.count()) + (highlight->path ? " on the critical path" : " highlighted");
  if (const std::optional<Selection>& selection = session_.selection();
      selection && matches.stored(selection->event.trace).contains(indexOf(selection->event.event))) {
    text = formatCount(matches.countBefore(session_.traces(),
                                           {session_.traces().spanOf(selection->event).start, selection->event}) +
                       1) +
           " of " + text;
  }
  count_->setText(toQt(text));
}

bool SearchBox::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() != QEvent::KeyPress) return false;
  const auto* key = static_cast<QKeyEvent*>(event);
  if (key->key() != Qt::Key_Return && key->key() != Qt::Key_Enter) return false;
  if (session_.highlighter().isWorking()) {
    stepsWhenDone_ = true;
  } else if (session_.highlight() != nullptr) {
    stepThroughMatches(session_, key->modifiers().testFlag(Qt::ShiftModifier) ? Direction::Previous : Direction::Next);
  }
  return true;
}

}  // namespace warpline
