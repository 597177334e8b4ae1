#include "views/what_if/change_list.h"

#include <QGridLayout>
#include <QToolButton>

#include <cmath>

#include "views/common/qt_text.h"
#include "views/theme/small_parts.h"

namespace warpline {

std::optional<Dial> dialOf(const Change& change) {
  if (change.kind == ChangeKind::Kernel || change.kind == ChangeKind::Host) return Dial{0, 200, 0.01};
  return change.kind == ChangeKind::Pinned && change.amount > 0
             ? std::optional(Dial{1, std::max(static_cast<int>(change.amount), 100), 1})
             : std::nullopt;
}

ChangeList::ChangeList(Session& session) : session_(session), layout_(new QVBoxLayout(this)) {
  layout_->setContentsMargins({});
  layout_->setSpacing(6);
  connect(&session, &Session::changesChanged, this, &ChangeList::refresh);
}

std::optional<std::size_t> ChangeList::current() const {
  if (moved_ < entries_.size() && entries_[moved_].slider != nullptr) return moved_;
  for (std::size_t i = entries_.size(); i-- > 0;) {
    if (entries_[i].slider != nullptr) return i;
  }
  return std::nullopt;
}

void ChangeList::showMatches(std::span<const std::int64_t> matches) {
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    const bool isUnused = i < matches.size() && matches[i] == 0;
    entries_[i].text->setText(
        toProse(session_.changes()[i].describe() + (isUnused ? " (it applies to nothing in the scope)" : "")));
    setTone(entries_[i].text, isUnused ? Tone::Caution : Tone::Normal);
  }
}

void ChangeList::refresh() {
  if (!isSliding_) {
    for (const Entry& entry : std::exchange(entries_, {})) {
      // Its slider may be in the middle of a drag, and its index is one into the list that has gone.
      for (const QObject* control : entry.widget->children()) control->disconnect(this);
      entry.widget->hide();
      entry.widget->deleteLater();
    }
    for (std::size_t i = 0; i < session_.changes().size(); ++i)
      layout_->addWidget(entries_.emplace_back(makeEntry(i)).widget);
    moved_ = entries_.size();
  }
  showMatches({});
}

ChangeList::Entry ChangeList::makeEntry(std::size_t index) {
  Entry entry{new QWidget, makeParagraph(), nullptr};
  auto* remove = new QToolButton;
  remove->setObjectName("remove-change");
  remove->setText("✕");
  remove->setAccessibleName("Remove this change");
  remove->setToolTip(remove->accessibleName());
  auto* grid = new QGridLayout(entry.widget);
  grid->setContentsMargins({});
  grid->setSpacing(0);
  grid->addWidget(entry.text, 0, 0);
  grid->addWidget(remove, 0, 1);
  connect(remove, &QToolButton::clicked, this, [this, index] {
    Changes changes = session_.changes();
    changes.erase(changes.begin() + static_cast<std::ptrdiff_t>(index));
    session_.setChanges(std::move(changes));
  });
  const Change& change = session_.changes()[index];
  const std::optional<Dial> dial = dialOf(change);
  if (!dial) return entry;
  entry.slider = new QSlider(Qt::Horizontal);
  entry.slider->setAccessibleName(change.kind == ChangeKind::Pinned ? "Rate in GB/s" : "Percent of its time");
  entry.slider->setRange(dial->lowest, dial->highest);
  entry.slider->setValue(static_cast<int>(std::lround(change.amount / dial->unit)));
  grid->addWidget(entry.slider, 1, 0);
  connect(entry.slider, &QSlider::valueChanged, this, [this, index, unit = dial->unit](int value) {
    Changes changes = session_.changes();
    changes[index].amount = value * unit;
    moved_ = index;
    isSliding_ = true;
    session_.setChanges(std::move(changes));
    isSliding_ = false;
  });
  return entry;
}

}  // namespace warpline
