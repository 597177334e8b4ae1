#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "timeline/base/job.h"
#include "timeline/model/trace.h"
#include "timeline/store/allocation_pairing.h"
#include "timeline/store/attribute_store.h"
#include "timeline/store/counter_store.h"
#include "timeline/store/load_options.h"
#include "timeline/store/name_table.h"
#include "timeline/store/raw_event.h"
#include "timeline/store/row_spool.h"
#include "timeline/store/row_tree.h"

namespace warpline {

/// What the builder needs to know of a format.
struct TraceFormat {
  /// Its name in `info`, of up to 11 characters.
  std::string_view key;
  /// Times stay as the file has them. Otherwise the first event is moved to time 0.
  bool keepsTimes = false;
  /// The file says which process GPU work belongs to, and correlation ids count within each.
  bool namesProcesses = false;
};

/// Takes a trace from an importer, in any order, and writes its store. Sorting, lanes, links, bad times and the index
/// are done here, once for all formats. Memory is bounded but for names, rows, allocations and distinct launches. Not
/// thread-safe.
class TraceBuilder {
 public:
  /// Longer names are cut to a quarter of this, with a diagnostic.
  static constexpr std::size_t kLongestText = std::size_t{1} << 20;

  explicit TraceBuilder(TraceFormat format, const LoadOptions& load = {});
  TraceBuilder(const TraceBuilder&) = delete;
  TraceBuilder& operator=(const TraceBuilder&) = delete;

  [[nodiscard]] RowTree& rows() { return rows_; }
  /// Any bytes will do: bad UTF-8 is replaced and counted.
  NameId name(EventKind kind, std::string_view fullText, std::string_view shortText = {});
  NameId label(std::string_view text) { return name(EventKind::Label, text); }
  [[nodiscard]] std::string text(NameId name) const { return std::string(names_.text(name)); }
  void setLabel(RowId row, std::string_view text) { rows_[row].label = text.empty() ? NameId::None : label(text); }

  /// Each gives the RawEvent::detail of its kind of event.
  std::uint32_t detail(const Launch& launch) { return launches_.intern(launch); }
  std::uint32_t detail(const Transfer& transfer) { return transfers_.intern(transfer); }
  std::uint32_t detail(const Wait& wait) { return waits_.intern(wait); }
  /// Stores what appendAttribute() has put together.
  AttributeSetId attributes(std::string_view packed) { return attributes_.add(packed); }
  /// A few events ahead of that, this hides the wait for memory.
  void expectAttributes(std::string_view packed) const { attributes_.expect(packed); }

  void add(RowId row, const RawEvent& event) {
    events_.add(row, event);
    noteStart(event.start, event.end);
  }
  RowId counter(RowId parent, std::string_view title, CounterUnit unit);
  void addSample(RowId counter, Sample sample);
  /// Beside the sample that it makes.
  void addMemoryChange(const MemoryChange& change) { memoryChanges_.push_back(change); }

  /// One without a positive count is left out.
  void addKernelSample(const KernelSample& sample) {
    if (sample.count > 0 && sample.count < 1e18) kernelSamples_.push_back(sample);
  }
  void report(Problem problem, std::string_view example = {}, std::uint64_t count = 1);
  /// Nanoseconds since 1970 at the file's time 0.
  void setWallClock(std::int64_t origin);
  /// The time of the file that becomes time 0, in place of what its format says.
  void setOrigin(Time origin) { origin_ = origin; }
  void setRank(std::int32_t rank) { facts_.rank = rank; }
  void setLaunchCost(Duration cost) { facts_.launchCost = cost; }
  void setWorldSize(std::int64_t ranks) {
    facts_.worldSize = static_cast<std::uint16_t>(std::clamp<std::int64_t>(ranks, 0, 0xFFFF));
  }
  /// `sourceId` is TraceFacts::sourceId, or 0 if the export does not say.
  void markAsExport(std::uint64_t sourceId) {
    facts_.isExport = 1;
    facts_.sourceId = sourceId;
  }
  void setSharedView(std::string_view json) { sharedView_ = json; }
  void setHost(std::string_view host) { facts_.host = label(host); }

  /// The latest plausible start among a sample of the events so far.
  [[nodiscard]] Time latestStart() const;

  /// Writes the store atomically. The builder is spent afterwards.
  void finish(const Path& store, Job& job);

 private:
  friend class StoreAssembler;

  /// Keeps an even sample of the starts, from which the median is taken.
  void noteStart(Time start, Time end) {
    const bool isTimed = start != kMissingTime && (start != Time{} || end != Time{});
    if (isTimed && (startsSeen_++ & (sampleStride_ - 1)) == 0) sampleStart(start);
  }
  void sampleStart(Time start);

  TraceFormat format_;
  LoadOptions load_;
  std::optional<Time> origin_;
  TraceFacts facts_;
  std::string sharedView_;
  RowTree rows_;
  NameTable names_;
  Interner<Launch> launches_;
  Interner<Transfer> transfers_;
  Interner<Wait> waits_;
  AttributeStore attributes_{[this](std::string_view key) { return label(key); }};
  RowSpool<RawEvent> events_;
  RowSpool<Sample> samples_;
  std::vector<MemoryChange> memoryChanges_;
  std::vector<KernelSample> kernelSamples_;
  std::map<RowId, CounterUnit> counterUnits_;
  std::map<Problem, Diagnostic> diagnostics_;
  std::vector<Time> sampledStarts_;
  std::uint64_t startsSeen_ = 0;
  std::uint64_t sampleStride_ = 1;
};

}  // namespace warpline
