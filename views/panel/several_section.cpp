#include "views/panel/several_section.h"

#include "timeline/base/units.h"
#include "views/common/column_layout.h"
#include "views/common/qt_text.h"
#include "views/session/navigation.h"
#include "views/theme/small_parts.h"
#include "views/theme/theme.h"

namespace warpline {

SeveralSection::SeveralSection(Session& session)
    : session_(session), heading_(makeLabel()), facts_(new FactGrid("several-facts")) {
  heading_->setFont(uiFont(2, QFont::DemiBold));
  setLayout(makeColumn({heading_, facts_, makeDivider()}));
  layout()->setContentsMargins(0, 4, 0, 0);
  connect(&session, &Session::selectionChanged, this, &SeveralSection::refresh);
  hide();
}

void SeveralSection::refresh() {
  const std::vector<Selection> events = session_.selectedEvents();
  setVisible(events.size() > 1);
  if (events.size() < 2) return;
  heading_->setText(toQt(formatCount(std::ssize(events), "event") + " selected"));
  std::vector<Fact> facts;
  const auto add = [&facts](const char* label, Duration time, const char* help) {
    Duration unit{1};
    while (unit < kSecond && unit * 1000 <= time) unit = unit * 1000;
    facts.push_back({.label = label, .value = formatInUnit(time, unit, {1}), .help = help});
  };
  if (events.size() == 2) {
    const Separation apart = separationOf(events[0].span, events[1].span);
    add(apart.overlaps ? "Overlap" : "Time between", apart.span.length(),
        apart.overlaps ? "The time in which both ran" : "From the end of the first to the start of the second");
    add("Start to start", events[1].span.start - events[0].span.start,
        "From the start of the first to the start of the second");
  }
  TimeRange hull = events[0].span;
  Duration total;
  for (const Selection& one : events) {
    hull = hull.joinedWith(one.span);
    total = addSaturating(total, one.span.length());
  }
  add("First start to last end", hull.length(), "The stretch of time that holds them all");
  add("Total duration", total, "The sum of their durations");
  facts_->setFacts(std::move(facts));
}

}  // namespace warpline
