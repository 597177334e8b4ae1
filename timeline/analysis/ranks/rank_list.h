#pragma once

#include "timeline/query/scope.h"

namespace warpline {

/// One process of a distributed job. It may share a file with others, or have a file for each cycle of its profiler.
struct Rank {
  /// By time.
  std::vector<TraceId> files;
  /// In a file that holds several ranks: its GPU. Otherwise GpuId::None.
  GpuId gpu = GpuId::None;
  std::int64_t number = kUnknown;
  /// "Rank 3", "Process 5212 (GPU 2)", or the file's name.
  std::string title;
  std::string_view host;
};

class Ranks {
 public:
  /// They are kept with the traces.
  [[nodiscard]] static const Ranks& of(const TraceSet& traces, const Job& job);

  /// In the order of ranksInOrder().
  [[nodiscard]] const std::vector<Rank>& all() const { return all_; }
  /// `gpu` matters only in a file of several ranks, where a GPU that does not communicate belongs to none.
  [[nodiscard]] std::optional<std::size_t> positionOf(TraceId trace, GpuId gpu) const;
  /// For a communication kernel.
  [[nodiscard]] const Rank& holding(EventRef kernel) const;

 private:
  explicit Ranks(const TraceSet& traces);

  const TraceSet* traces_;
  std::vector<Rank> all_;
  std::map<std::pair<TraceId, GpuId>, std::size_t> positions_;
};

/// The GPUs that run communication kernels, if there are several; or else none. Each is then a rank of its own.
[[nodiscard]] std::vector<GpuId> gpusOfRanks(const Trace& trace);

/// A rank's title as it stands within a sentence: "rank 3".
[[nodiscard]] std::string inSentence(const Rank& rank);

/// What a scope takes of a rank in one of its files.
[[nodiscard]] ScopedEvents eventsOfRank(const TraceSet& traces, const Rank& rank, TraceId file, Scope scope,
                                        const Job& job);

}  // namespace warpline
