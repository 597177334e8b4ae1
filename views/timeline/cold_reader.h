#pragma once

#include <tuple>
#include <vector>

#include "views/common/background.h"
#include "views/session/session.h"

namespace warpline {

/// Reads on a worker what a frame has left out because it was still on disk, and then asks for a new frame.
class ColdReader final : public QObject {
  Q_OBJECT

 public:
  explicit ColdReader(const Session& session) : session_(session), task_(session.background(), Urgency::Awaited) {}

  /// Only for a lane of the trace itself, on whose clock `time` is.
  void add(const Lane& lane, TraceId trace, TimeRange time) { lanes_.emplace_back(trace, lane, time); }
  void add(EventRef event) { events_.push_back(event); }
  /// Call at the end of a frame.
  void start();
  /// Whether the last frame has left anything out.
  [[nodiscard]] bool isBehind() const { return isBehind_; }

 Q_SIGNALS:
  void finished();

 private:
  const Session& session_;
  std::vector<std::tuple<TraceId, Lane, TimeRange>> lanes_;
  std::vector<EventRef> events_;
  bool isBehind_ = false;
  LatestTask task_;
};

}  // namespace warpline
