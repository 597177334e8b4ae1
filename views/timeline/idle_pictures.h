#pragma once

#include <map>

#include "timeline/analysis/gaps/idle_picture.h"
#include "views/session/session.h"

namespace warpline {

/// What the idle rows are drawn from. Workers make, for each GPU in sight, a coarse picture of the whole trace or a
/// fine one of the time around the view; until that comes, a row shows the best picture that there is.
class IdlePictures final : public QObject {
  Q_OBJECT

 public:
  explicit IdlePictures(const Session& session);

  /// Orders what these GPUs lack for the session's view.
  void prepare(const std::vector<RowRef>& gpus);

  /// The pictures of one GPU, until the event loop next runs.
  struct Reader {
    const ClockMap& clock;
    const IdlePicture* fine;
    const IdlePicture* coarse;

    /// `range` is on the shared clock.
    [[nodiscard]] IdlePicture::Shares sharesOf(TimeRange range) const {
      const TimeRange local = clock.toLocal(range);
      if (fine != nullptr && local.clippedTo(fine->window()) == local) return fine->sharesOf(local);
      return coarse == nullptr ? IdlePicture::Shares() : coarse->sharesOf(local);
    }
  };
  [[nodiscard]] Reader readerOf(RowRef gpu) const;

 Q_SIGNALS:
  void changed();

 private:
  struct Order {
    RowRef gpu;
    TimeRange window;
    int level = 0;

    [[nodiscard]] bool serves(const Order& wanted) const {
      return gpu == wanted.gpu && level <= wanted.level && wanted.window.clippedTo(window) == wanted.window;
    }
  };
  /// The pictures of one grain.
  struct PictureCache {
    explicit PictureCache(Background& background) : task(background) {}

    std::map<RowRef, IdlePicture> pictures;
    std::vector<Order> ordered;
    LatestTask task;
  };

  void order(PictureCache& cache, const std::vector<Order>& wanted, Duration margin);

  const Session& session_;
  PictureCache coarse_;
  PictureCache fine_;
};

}  // namespace warpline
