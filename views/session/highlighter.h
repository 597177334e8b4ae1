#pragma once

#include <QObject>

#include <optional>
#include <vector>

#include "timeline/analysis/search/search.h"
#include "views/rows/extra_lanes.h"

namespace warpline {

struct CriticalPath;

/// What a search or a highlight has found, in the forms that drawing needs. Immutable.
struct Highlight {
  static constexpr std::size_t kOverviewSlots = 1 << 16;

  std::shared_ptr<const Matches> matches;
  /// Set where they are the events on this.
  std::shared_ptr<const CriticalPath> path;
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
  void highlight(const ReportRequest& request, const std::shared_ptr<const EventGroup>& group);
  void showPath(const ReportRequest& request);
  void clear();

  /// Nothing if nothing is highlighted.
  [[nodiscard]] const Highlight* current() const { return current_ ? &*current_ : nullptr; }
  [[nodiscard]] bool isSearch() const { return find_ && source_ == Source::Search; }
  [[nodiscard]] bool isPath() const { return find_ && source_ == Source::OnPath; }
  [[nodiscard]] bool isWorking() const { return task_.job() != nullptr; }
  [[nodiscard]] const std::optional<SimilarEvents>& similar() const { return similar_; }

 Q_SIGNALS:
  void changed();

 private:
  enum class Source : std::uint8_t { Search, Row, OnPath };
  using Finder = std::function<Highlight(const Job&)>;

  void replace(const ReportRequest& request, Source source, Finder find, std::optional<SimilarEvents> similar = {});
  /// `known` has what an earlier run of the same search has found, or nothing.
  void start(Highlight known = {});

  const ExtraLanes& extraLanes_;
  std::shared_ptr<const TraceSet> traces_;
  Finder find_;
  Source source_ = Source::Search;
  std::optional<SimilarEvents> similar_;
  std::optional<Highlight> current_;
  LatestTask task_;
};

}  // namespace warpline
