#pragma once

#include <algorithm>
#include <array>
#include <bitset>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <regex>
#include <string>
#include <string_view>
#include <vector>

#include "app/recorder/spool_records.h"

namespace warpline::injected {

/// Chooses the launches to measure. One thread at a time.
///
/// A measured launch blocks until its kernel has ended, so a kernel that waits for the host or for a later kernel would
/// hang. Each configuration's first launch is therefore a trial: it runs as usual, and must end while the program is
/// held. The trial also tells how long the kernel takes, and is sampled.
///
/// The budget goes to the kernels that take the most time. Nothing is measured while new kernels appear, and the more
/// of the budget is spent, the heavier a kernel must be.
///
/// To change the list of metrics takes as long as six measured launches. So all configurations get one list before any
/// gets the next, as far as they come again in time.
class MeasuringPolicy {
 public:
  struct Key {
    const void* context = nullptr;
    const void* function = nullptr;
    /// Grid, block and dynamic shared memory.
    std::array<std::uint32_t, 7> sizes{};

    friend auto operator<=>(const Key&, const Key&) = default;
  };

  enum class Stage : std::uint8_t { Unwanted, Communicates, Untried, NeverEnded, NeverAlone, Measuring };

  static constexpr std::size_t kMostLists = 32;

  struct Configuration {
    /// Demangled.
    std::string name;
    Stage stage = Stage::Untried;
    std::int64_t launches = 0;
    /// The number of its last launch, among those of all kernels.
    std::size_t lastLaunch = 0;
    /// The lists of metrics that it has been through.
    std::bitset<kMostLists> lists;
    /// It was waited for in vain, and has not been launched since.
    bool isDormant = false;
    /// How often the GPU did not come to rest before it.
    int crowdings = 0;
    /// Of one launch: roughly after its trial, and exactly once it is measured.
    double nanoseconds = 0;
  };

  explicit MeasuringPolicy(const spool::Plan& plan);

  struct Choice {
    /// Null unless the launch is to be tried or measured, which the stage then tells.
    Configuration* configuration = nullptr;
    std::size_t list = 0;
    /// This launch is a trial, or nothing has been measured for a while.
    bool isTimeToSample = false;
  };

  /// Counts a launch.
  [[nodiscard]] Choice choose(const Key& key, std::string_view symbol);
  void noteListCount(std::size_t count) { listCount_ = std::min(listCount_, count); }
  static void noteCrowding(Configuration& configuration);
  void noteDuration(Configuration& configuration, double nanoseconds);
  void spend(std::chrono::nanoseconds time) { spent_ += time; }
  /// A kernel that the user has named may be a long one.
  [[nodiscard]] std::chrono::milliseconds longestTrial() const {
    return std::chrono::milliseconds(wanted_ ? 10'000 : 200);
  }
  [[nodiscard]] bool isSpent() const { return spent_ >= budget_; }
  /// Sentences about the kernels that were not measured, and what to do about it.
  [[nodiscard]] std::vector<std::string> omissions() const;

 private:
  [[nodiscard]] Stage firstStageOf(const std::string& name) const;
  [[nodiscard]] bool lacks(const Configuration& one, std::size_t list) const;
  [[nodiscard]] bool mayChangeTo(std::size_t list, std::size_t period);

  std::optional<std::regex> wanted_;
  std::chrono::nanoseconds budget_;
  std::chrono::nanoseconds spent_{};
  /// Of all launches so far, as far as their durations are known.
  double kernelTime_ = 0;
  double longestKernel_ = 0;
  std::map<Key, Configuration> configurations_;
  std::size_t listCount_ = kMostLists;
  std::size_t currentList_ = 0;
  /// In launches.
  std::size_t launches_ = 0;
  std::size_t sinceMeasured_ = 0;
  std::size_t sinceNew_ = 0;
  /// The launches to wait for a configuration, for each that there is. It doubles when that was in vain.
  std::size_t patience_ = 1;
};

}  // namespace warpline::injected
