#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "timeline/model/clock_map.h"
#include "timeline/model/trace.h"

namespace warpline {

/// Which run of a comparison a trace belongs to. Where nothing is compared, all are Side::Before.
enum class Side : std::uint8_t { Before, After };

/// How a trace was placed on the shared clock.
enum class Placement : std::uint8_t { OwnClock, WallClock, Collectives, Comparison };

/// A Problem with its texts.
struct Notice {
  Problem problem = Problem::Count;
  std::int64_t count = 0;
  std::vector<std::string> examples;
};

struct OpenTrace {
  std::shared_ptr<const Trace> trace;
  /// The file that it was imported from.
  std::string path;
  ClockMap clock;
  Side side = Side::Before;
  Placement placement = Placement::OwnClock;
  /// For Placement::Collectives: how far their ends still lie from their partners', as a median.
  Duration clockError;
  /// What is amiss in the files of its run taken together. The first of a run holds these.
  std::vector<Notice> runNotices;
  /// Its name within a file that holds several traces, such as an archive. Otherwise empty.
  std::string member;
  /// Files of counters without a timeline, which belong to the kernels of its run. The first of a run holds these.
  std::vector<OpenTrace> counterFiles;
  /// It is only the start of a file that is still being imported, so no sum over it may be shown.
  bool isPreview = false;
};

/// The traces that are open together, on one clock and with one table of names. Immutable.
/// The first trace's names keep their numbers, so a single trace costs nothing to wrap.
class TraceSet {
 public:
  TraceSet() = default;
  explicit TraceSet(std::vector<OpenTrace> traces);

  [[nodiscard]] std::size_t size() const { return traces_.size(); }
  [[nodiscard]] const std::vector<TraceId>& ids() const { return ids_; }
  [[nodiscard]] const Trace& operator[](TraceId id) const { return *traces_[indexOf(id)].trace; }
  [[nodiscard]] const ClockMap& clock(TraceId id) const { return traces_[indexOf(id)].clock; }
  [[nodiscard]] const std::string& path(TraceId id) const { return traces_[indexOf(id)].path; }

  [[nodiscard]] const std::vector<OpenTrace>& members() const { return traces_; }
  [[nodiscard]] Side side(TraceId id) const { return traces_[indexOf(id)].side; }
  /// "Rank 3", or else the file's name.
  [[nodiscard]] std::string title(TraceId id) const;
  [[nodiscard]] bool isPreview() const { return !traces_.empty() && traces_.front().isPreview; }
  [[nodiscard]] bool isComparison() const { return !traces_.empty() && traces_.back().side == Side::After; }

  [[nodiscard]] Event event(EventRef ref) const { return (*this)[ref.trace].event(ref.event); }
  [[nodiscard]] EventKind kindOf(EventRef ref) const { return (*this)[ref.trace].kindOf(ref.event); }
  /// On the shared clock, as are extent() and busiest().
  [[nodiscard]] TimeRange spanOf(EventRef ref) const { return clock(ref.trace).toShared(event(ref).span()); }
  [[nodiscard]] TimeRange extent() const { return joined(&TraceFacts::extent); }
  [[nodiscard]] TimeRange busiest() const { return joined(&TraceFacts::busiest); }

  [[nodiscard]] std::size_t nameCount() const { return firstNames_ + laterNames_.size(); }
  [[nodiscard]] SharedName shared(TraceId trace, NameId name) const {
    return trace == TraceId{} ? idAt<SharedName>(indexOf(name)) : sharedNames_[indexOf(trace)][indexOf(name)];
  }
  [[nodiscard]] SharedName nameOf(EventRef ref) const { return shared(ref.trace, event(ref).name); }
  /// NameId::None if that trace lacks the name. O(names) for all but the first trace.
  [[nodiscard]] NameId local(TraceId trace, SharedName name) const;
  [[nodiscard]] std::string_view fullName(SharedName name) const;
  /// No two kernels of one run have the same.
  [[nodiscard]] std::string_view shortName(SharedName name) const;
  [[nodiscard]] EventKind kindOf(SharedName name) const;
  [[nodiscard]] NameTraits traitsOf(SharedName name) const;

  /// The trace's diagnostics, and then its runNotices.
  [[nodiscard]] std::vector<Notice> noticesOf(TraceId id) const;

  /// What has been worked out from these traces together, or for a scope of them.
  [[nodiscard]] DerivedCache& derived() const { return derived_; }

 private:
  struct NameHome {
    TraceId trace;
    NameId name;
  };

  void mergeNames();
  void separateShortNames();
  [[nodiscard]] NameHome homeOf(SharedName name) const;
  [[nodiscard]] TimeRange joined(TimeRange TraceFacts::*range) const;

  mutable DerivedCache derived_;
  std::vector<OpenTrace> traces_;
  std::vector<TraceId> ids_;
  std::size_t firstNames_ = 0;
  std::vector<NameHome> laterNames_;
  std::vector<std::vector<SharedName>> sharedNames_;
  /// Of kernels whose own files do not know all their rivals.
  std::map<SharedName, std::string> shortNames_;
};

/// By side; the ranks of a host together; then by rank; then as they were opened.
[[nodiscard]] std::vector<TraceId> tracesInOrder(const TraceSet& traces);
/// The same without the memory snapshots.
[[nodiscard]] std::vector<TraceId> ranksInOrder(const TraceSet& traces);
[[nodiscard]] bool hasMemorySnapshot(const TraceSet& traces);
[[nodiscard]] bool hasOnlyMemorySnapshots(const TraceSet& traces);

}  // namespace warpline
