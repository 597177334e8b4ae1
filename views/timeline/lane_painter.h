#pragma once

#include <functional>
#include <map>
#include <optional>
#include <utility>

#include "timeline/query/lane_picture.h"
#include "views/session/session.h"
#include "views/timeline/cold_reader.h"
#include "views/timeline/label_cache.h"
#include "views/timeline/lane_tiles.h"
#include "views/timeline/strip.h"

namespace warpline {

/// How far what is not highlighted fades into the background.
inline constexpr double kDimming = 0.76;

/// Draws lanes into an image, in two steps: bars into its scanlines, on several threads, and then all labels with one
/// painter. What is still on disk is drawn from coarser cells, and its labels are left out, until the ColdReader has
/// it.
class LanePainter {
 public:
  explicit LanePainter(const Session& session) : session_(session), cold_(session) {}

  /// Call when the traces or the theme have changed.
  void forget();
  /// Call when lanes that were painted may be gone.
  void forgetLanes() { tiles_.clear(); }

  /// A lane, and where it goes in logical pixels. The session's viewport spans `box`.
  struct Placed {
    TraceId trace;
    Lane lane;
    QRectF box;
    QRect clip;
    /// Every other level of nested events is shaded, so that it differs from those above and below it.
    bool isShaded = false;
    /// It is one of ExtraLanes::ownWorkOf().
    bool showsOwnWork = false;
  };
  /// A part of the background, in logical pixels.
  struct Fill {
    QRect box;
    QRgb color;
  };

  /// Writes every pixel. The background of each lane is filled just before its bars, while it is in the processor's
  /// cache.
  void paint(QImage& image, const std::vector<Fill>& background, std::vector<Placed> lanes);
  /// Draws, as a hollow box over the kernel before it, the time in which a kernel that started early only waited.
  void paintWaits(QPainter& painter);
  /// Draws the labels of all lanes since the last call.
  void paintLabels(QPainter& painter);

  /// The index cells and events that were read since the last call.
  [[nodiscard]] std::size_t takeWork() { return std::exchange(work_, 0); }
  [[nodiscard]] const ColdReader& cold() const { return cold_; }
  [[nodiscard]] NameTally& tally();

 private:
  struct PendingLabel {
    QRectF box;
    QRect clip;
    EventRef event;
    LabelCache::Ink ink;
  };
  /// A kernel of a derived lane, which may have started before the time that it has there.
  struct PendingWait {
    TraceId trace;
    EventId kernel;
    Time ownWorkStart;
    QRectF lane;
    QRect clip;
    QRgb color;
  };

  /// What each thread has to itself.
  struct Worker {
    NameTally tally;
    Strip strip;
    std::vector<PendingLabel> labels;
    std::vector<PendingWait> waits;
    std::size_t work = 0;
  };

  /// What stays the same along one lane.
  struct Pass {
    Worker& worker;
    TraceId trace;
    const Lane& lane;
    const ClockMap& clock;
    /// In device pixels.
    Viewport viewport;
    double ratio;
    const EventBits* matches;
    bool dims;
    QRgb canvas;
    QRgb ink;
    bool isShaded;
    bool showsOwnWork;

    [[nodiscard]] QRgb shaded(QRgb color) const { return isShaded ? mix(color, ink, 0.16) : color; }
    [[nodiscard]] double xOf(Time local) const {
      return std::clamp(viewport.xOf(clock.toShared(local)), -8.0, viewport.width + 8.0);
    }
  };

  /// Runs `work(i, worker)` for each i below `count`.
  void share(std::size_t count, bool isParallel, const std::function<void(std::size_t, Worker&)>& work);
  /// Drops the tiles of all other lanes.
  [[nodiscard]] std::vector<LaneTiles*> tilesOf(const std::vector<Placed>& lanes);
  void paintLane(const Scanlines& target, double ratio, const Placed& placed, const LaneTiles& tiles,
                 Worker& worker) const;
  void addColumn(const Pass& pass, const BusyColumn& column) const;
  void addEvent(const Pass& pass, const WideEvent& event, const QRectF& box, const QRect& clip) const;
  [[nodiscard]] QRgb colorOf(const Pass& pass, const BusyColumn& column, NameId name) const;
  [[nodiscard]] QRgb matchColor(const Pass& pass, std::uint32_t index) const;

  const Session& session_;
  ColdReader cold_;
  std::vector<Worker> workers_;
  /// By a lane's columns and its place in them. A lane that is shown twice has two.
  std::multimap<std::pair<const LaneColumns*, std::uint32_t>, LaneTiles> tiles_;
  LabelCache labels_;
  std::size_t work_ = 0;
};

}  // namespace warpline
