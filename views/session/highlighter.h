#pragma once

#include <QObject>

#include <optional>
#include <vector>

#include "timeline/analysis/search/search.h"
#include "views/rows/extra_lanes.h"

namespace warpline {

/// What a search or a highlight has found, in the forms that drawing needs. Immutable.
struct Highlight {
  static constexpr std::size_t kOverviewSlots = 1 << 16;

  std::shared_ptr<const Matches> matches;
  std::vector<std::pair<ExtraLanes::Built, EventBits>> extra;
  /// The starts of those equal parts of the traces' extent in which a match starts.
  std::vector<Time> overview;

  /// The matches as positions in `columns`; nothing for lanes that are newer than this.
  [[nodiscard]] const EventBits* bitsFor(const TraceSet& traces, TraceId trace, const LaneColumns& columns) const;
};

/// Keeps the one highlight of the session, which the newest search or click on a table replaces.
class Highlighter final : public QObject {
  Q_OBJECT

 public:
  Highlighter(Background& background, const ExtraLanes& extraLanes);

  void search(const ReportRequest& request, const SearchTerms& terms);
  void highlight(const ReportRequest& request, const SimilarEvents& similar);
  void clear();

  /// Nothing if nothing is highlighted.
  [[nodiscard]] const Highlight* current() const { return current_ ? &*current_ : nullptr; }
  [[nodiscard]] bool isSearch() const { return find_ && !similar_; }
  [[nodiscard]] bool isWorking() const { return task_.job() != nullptr; }
  [[nodiscard]] const std::optional<SimilarEvents>& similar() const { return similar_; }

 Q_SIGNALS:
  void changed();

 private:
  void start(std::shared_ptr<const Matches> known = nullptr);

  const ExtraLanes& extraLanes_;
  std::shared_ptr<const TraceSet> traces_;
  std::function<Matches(const Job&)> find_;
  std::optional<SimilarEvents> similar_;
  std::optional<Highlight> current_;
  LatestTask task_;
};

}  // namespace warpline
