#include "views/panel/fact_grid.h"

#include "timeline/base/text.h"
#include "views/common/qt_text.h"

namespace warpline {

FactGrid::FactGrid(const QString& name) : grid_(new QGridLayout(this)) {
  setObjectName(name);
  grid_->setContentsMargins({});
  grid_->setHorizontalSpacing(12);
  grid_->setVerticalSpacing(3);
  grid_->setColumnStretch(1, 1);
}

void FactGrid::setFacts(std::vector<Fact> facts) {
  constexpr std::size_t kMostRows = 200;
  constexpr std::size_t kLongestLabel = 26;
  facts_ = std::move(facts);
  if (facts_.size() > kMostRows) {
    facts_[kMostRows] = {"", "and " + std::to_string(facts_.size() - kMostRows) + " more"};
    facts_.resize(kMostRows + 1);
  }
  for (std::size_t row = rows_.size(); row < facts_.size(); ++row) {
    const auto& [label, value] = rows_.emplace_back(makeLabel({}, Tone::Dim), new ElidedLabel);
    value->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    grid_->addWidget(label, static_cast<int>(row), 0);
    grid_->addWidget(value, static_cast<int>(row), 1);
    // Queued, because following the link rewrites the label that sent it.
    connect(
        value, &QLabel::linkActivated, this,
        [this, row] {
          if (row < facts_.size() && facts_[row].link) Q_EMIT followed(*facts_[row].link);
        },
        Qt::QueuedConnection);
  }
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    const auto& [label, value] = rows_[row];
    if (row < facts_.size()) {
      label->setText(toQt(oneLine(facts_[row].label, kLongestLabel)));
      value->setFullText(toQt(facts_[row].value), facts_[row].link.has_value());
    }
    label->setVisible(row < facts_.size());
    value->setVisible(row < facts_.size());
  }
  setVisible(!facts_.empty());
}

}  // namespace warpline
