#include "views/panel/path_section.h"

#include "timeline/analysis/replay/critical_path.h"
#include "timeline/base/units.h"
#include "views/common/qt_text.h"
#include "views/theme/small_parts.h"

namespace warpline {
namespace {

std::string describePosition(const std::optional<PathPosition>& position, Duration own) {
  if (!position) return {};
  if (position->onPath.ns == 0 && position->slack.ns == 0) return "Not on the critical path, but it has no slack.";
  if (position->onPath.ns == 0)
    return "Not on the critical path: it has " + formatDuration(position->slack) + " of slack.";
  return position->onPath == own ? "On the critical path."
                                 : "On the critical path for " + formatDuration(position->onPath) + ".";
}

}  // namespace

PathSection::PathSection(Session& session) : session_(session), task_(session.background()) {
  setObjectName("path-position");
  setWordWrap(true);
  setTone(this, Tone::Dim);
  setToolTip("Slack is how much longer it could take before the scope would end later. X draws the path.");
  connect(&session, &Session::selectionChanged, this, &PathSection::refresh);
  connect(&session, &Session::requestChanged, this, &PathSection::refresh);
}

void PathSection::refresh() {
  // It keeps its line meanwhile, so that the panel does not jump.
  setText(" ");
  if (!session_.selection() || session_.traces().isPreview()) return task_.cancel();
  task_.start(
      [request = session_.request(), event = session_.selection()->event](const Job& job) {
        return describePosition(positionOf(request, event, job), request.traces->spanOf(event).length());
      },
      [this](const std::string& text) {
        setText(toQt(text));
        setVisible(!text.empty());
      });
}

}  // namespace warpline
