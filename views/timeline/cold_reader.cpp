#include "views/timeline/cold_reader.h"

#include "timeline/query/lane_picture.h"
#include "timeline/table/event_facts.h"

namespace warpline {

void ColdReader::start() {
  isBehind_ = !lanes_.empty() || !events_.empty();
  if (!isBehind_) return;
  task_.start(
      [traces = session_.request().traces, viewport = session_.viewport(), lanes = std::exchange(lanes_, {}),
       events = std::exchange(events_, {})](const Job& job) {
        LanePicture picture;
        for (const auto& [trace, lane, time] : lanes) {
          job.throwIfCanceled();
          NameTally tally((*traces)[trace].nameCount());
          pictureOf(lane, time, Resolution(viewport.nsPerPixel), tally, picture);
        }
        for (const EventRef event : events) {
          job.throwIfCanceled();
          static_cast<void>(labelOf((*traces)[event.trace], traces->event(event)));
        }
        return true;
      },
      [this](bool /*isRead*/) { Q_EMIT finished(); });
}

}  // namespace warpline
