#pragma once

#include <benchmark/benchmark.h>

#include <atomic>
#include <chrono>
#include <thread>

#include "tests/bench/generator.h"
#include "timeline/model/trace_set.h"

namespace warpline::bench {

inline constexpr std::int64_t kMillion = 1'000'000;
inline constexpr Recipe kBillion{1000 * kMillion, Shape::Training, Form::Store};

/// The generated trace, made on first use in the user's home folder, which `./dev bench` points at a temporary one.
[[nodiscard]] Path traceFile(const Recipe& recipe);
[[nodiscard]] std::shared_ptr<const TraceSet> openGenerated(const Recipe& recipe);

/// Of 100,000 events each. Rank 17 is the straggler.
[[nodiscard]] std::vector<Recipe> ranksOf(int count);

template <typename Action>
[[nodiscard]] double secondsOf(Action action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Watches this process's anonymous memory, every 5 ms.
class MemoryWatch {
 public:
  MemoryWatch();
  [[nodiscard]] double peakMebibytes() const { return static_cast<double>(peakKibibytes_) / 1024; }

  /// Of the disk that holds the cache, beyond what was used at the start.
  [[nodiscard]] double peakDiskBytes() const { return static_cast<double>(peakDiskBytes_); }

 private:
  std::atomic<std::int64_t> peakKibibytes_ = 0;
  std::atomic<std::int64_t> peakDiskBytes_ = 0;
  std::jthread thread_;
};

/// One run of `body`, which returns the seconds to report.
void add(const std::string& name, std::function<double(benchmark::State&)> body);

void addImportBenchmarks();
void addWindowBenchmarks();
void addGrowthBenchmarks();

}  // namespace warpline::bench
