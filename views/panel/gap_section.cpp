#include "views/panel/gap_section.h"

#include <QVBoxLayout>

#include "timeline/base/units.h"
#include "views/common/qt_text.h"
#include "views/session/navigation.h"
#include "views/theme/cause_colors.h"
#include "views/theme/small_parts.h"

namespace warpline {

GapSection::GapSection(Session& session)
    : session_(session),
      heading_(makeLabel()),
      sentence_(makeParagraph()),
      causes_(new BarList("Causes")),
      evidence_(new FactGrid("evidence")) {
  heading_->setFont(uiFont(2, QFont::DemiBold));
  sentence_->setObjectName("gap-sentence");
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(0, 4, 0, 0);
  layout->setSpacing(8);
  for (QWidget* widget : std::initializer_list<QWidget*>{heading_, sentence_, causes_, makeDivider(), evidence_})
    layout->addWidget(widget);
  connect(evidence_, &FactGrid::followed, this, [this](EventRef event) { goToEvent(session_, event, Zoom::IfTiny); });
  connect(&session, &Session::selectionChanged, this, &GapSection::refresh);
  connect(&session, &Session::colorsChanged, this, &GapSection::refresh);
  hide();
}

void GapSection::refresh() {
  const std::optional<GapExplanation>& gap = session_.gap();
  setVisible(gap.has_value());
  if (!gap) return;
  heading_->setText(toQt("Idle for " + formatDuration(gap->span.length())));
  sentence_->setText(toQt(gap->sentence));
  std::vector<IdleCauseInfo> causes(kIdleCauses.begin(), kIdleCauses.end());
  std::ranges::stable_sort(causes, std::greater<>(), [&](const IdleCauseInfo& info) { return gap->split[info.cause]; });
  std::vector<BarList::Bar> bars;
  for (const IdleCauseInfo& info : causes) {
    const Duration time = gap->split[info.cause];
    if (time.ns > 0)
      bars.push_back({toQt(info.title),
                      {{time.real() / gap->split.total().real(), colorOf(info.cause)}},
                      toQt(formatDuration(time))});
  }
  causes_->setBars(std::move(bars));
  std::vector<Fact> facts = gap->facts;
  facts.push_back({"Start", formatTime(gap->span.start)});
  facts.push_back({"End", formatTime(gap->span.end)});
  evidence_->setFacts(std::move(facts));
}

}  // namespace warpline
