#include "views/panel/fact_grid.h"

#include <array>

#include "timeline/base/text.h"
#include "timeline/model/idle_cause.h"
#include "views/common/qt_text.h"

namespace warpline {

namespace {

/// For the facts that are no fields, by the start of their labels.
constexpr auto kFactHelp = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"Operator", "The innermost operator that launched it"},
    {"Module", "The innermost modules that it was launched in"},
    {"Shapes", "The shapes and types of the operator's inputs"},
    {"Rate", "The operator's FLOPs or bytes, computed from its shapes, over its kernel time"},
    {"Its ", "The operator's FLOPs or bytes, computed from its shapes, over the time of all its kernels"},
    {"Forward", "The operator of the forward pass that this is the gradient of"},
    {"Backward", "The operator that computes its gradient"},
    {"Collective", "The operation, the size of its message, and the ranks that take part"},
    {"Rank ", "The kernel of the same collective on that rank, and how long it took there"},
    {"Waited for", "The kernel that ended the gap"},
    {"Launched by", "The CUDA call that queued that kernel"},
    {"Start", "When the last kernel before the gap ended"},
    {"End", "When the first kernel after the gap started"},
});

std::string_view helpFor(const Fact& fact) {
  if (!fact.help.empty()) return fact.help;
  for (const auto& [label, help] : kFactHelp) {
    if (fact.label.starts_with(label)) return help;
  }
  for (const IdleCauseInfo& cause : kIdleCauses) {
    if (fact.label.starts_with(cause.title)) return cause.meaning;
  }
  return {};
}

}  // namespace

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
      label->setToolTip(plainTip(toQt(helpFor(facts_[row]))));
      value->setHelp(toQt(helpFor(facts_[row])));
      value->setFullText(toQt(facts_[row].value), facts_[row].link.has_value());
    }
    label->setVisible(row < facts_.size());
    value->setVisible(row < facts_.size());
  }
  setVisible(!facts_.empty());
}

}  // namespace warpline
