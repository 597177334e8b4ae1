#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace warpline::test {

/// Makes up a memory snapshot of one GPU, as a pickle. Each entry comes a millisecond after the last.
class SnapshotWriter {
 public:
  static constexpr std::int64_t kMiB = 1 << 20;

  /// Addresses and sizes are in MiB.
  void reserve(std::int64_t address, std::int64_t size, bool isExpandable = false);
  /// At that line of train.py, and with `moduleLine` in a module that the line calls.
  void allocate(std::int64_t address, std::int64_t size, int line, int moduleLine = 0);
  void free(std::int64_t address);
  void runOut(std::int64_t size, std::int64_t deviceFree, int line);
  /// Drops the history so far, as PyTorch's ring buffer does.
  void forget() { history_.clear(); }

  [[nodiscard]] std::string pickle() const;

 private:
  struct Piece {
    std::int64_t size = 0;
    std::string frames;
    bool isExpandable = false;
  };

  void record(const std::string& action, const std::string& key, std::int64_t place, const Piece& piece);

  std::int64_t microseconds_ = 1'790'000'000'000'000;
  std::string history_;
  std::map<std::int64_t, Piece> segments_;
  std::map<std::int64_t, Piece> blocks_;
};

}  // namespace warpline::test
