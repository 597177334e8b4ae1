#pragma once

#include <QObject>

#include <limits>
#include <map>
#include <memory>
#include <set>

#include "timeline/model/trace_set.h"
#include "views/common/background.h"

namespace warpline {

class LaneStore;

/// Derived lanes that the store does not hold, built on a worker when they are wanted: the ranges projected onto each
/// context, a context's work by kernel, and the own work of kernels that started early.
class ExtraLanes final : public QObject {
  Q_OBJECT

 public:
  struct NamedLanes {
    NameId name = NameId::None;
    Duration time;
    LaneList lanes;
  };
  /// Some lanes of one trace, with what owns them.
  struct Built {
    TraceId trace{};
    std::shared_ptr<const LaneStore> store;
    const LaneColumns* columns = nullptr;
    /// For each context; by kernel, heaviest first, or by level of nesting.
    std::map<RowId, std::vector<NamedLanes>> contexts;
  };

  explicit ExtraLanes(Background& background)
      : projecting_(background), looking_(background, Urgency::Awaited), splitting_(background) {}

  void reset(std::shared_ptr<const TraceSet> traces);
  /// Projecting all ranges of a large trace takes seconds. Meanwhile, this has those around a view projected, unless
  /// that would take long too.
  void lookAt(TimeRange view);
  /// Has these contexts split by kernel, and no others.
  void split(const std::set<RowRef>& contexts);

  /// Both are empty until they are built.
  [[nodiscard]] LaneList projectedOn(RowRef context,
                                     std::size_t mostLevels = std::numeric_limits<std::size_t>::max()) const;
  [[nodiscard]] std::span<const NamedLanes> kernelsOf(RowRef context) const;
  /// The work of a context or a stream, in which kernels that started early begin only where their own work does. It is
  /// empty for a row without such kernels.
  [[nodiscard]] LaneList ownWorkOf(RowRef row) const;
  /// What holds those lanes; null until they are built.
  [[nodiscard]] const LaneColumns* ownWorkColumnsOf(TraceId trace) const {
    return ownWork_.empty() ? nullptr : ownWork_[indexOf(trace)].columns;
  }
  [[nodiscard]] std::vector<Built> all() const;

 Q_SIGNALS:
  /// Lanes that were handed out before are gone.
  void changed();

 private:
  std::shared_ptr<const TraceSet> traces_;
  std::set<RowRef> splitContexts_;
  std::vector<Built> projected_;
  std::vector<Built> ownWork_;
  std::vector<Built> byKernel_;
  /// A view within this has its projected ranges already.
  TimeRange lookedAt_;
  LatestTask projecting_;
  LatestTask looking_;
  LatestTask splitting_;
};

}  // namespace warpline
