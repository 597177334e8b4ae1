#pragma once

#include <map>
#include <memory>

#include "app/recorder/injected/activity_decoder.h"

namespace warpline::injected {

/// The buffers that CUPTI writes its records into: lent, taken back, decoded, zeroed and lent again. Thread-safe.
class ActivityBuffers {
 public:
  /// Each thread that calls CUDA holds one or two, of which it touches only what it fills.
  static constexpr std::size_t kBytes = std::size_t{1} << 20;

  ActivityBuffers(const CuptiLibrary& cupti, SpoolWriter& writer, KernelImages& images)
      : cupti_(cupti), decoder_(cupti, writer, images) {}

  [[nodiscard]] std::uint8_t* lend();
  /// Ignores a buffer that it did not lend.
  void takeBack(std::uint8_t* buffer, std::size_t validBytes);
  /// Call after each flush. CUPTI keeps a buffer for as long as one kernel in it runs, which for a hung one is
  /// forever; so the finished records before that one are read from where they lie.
  void rescueOverdue();
  [[nodiscard]] std::uint64_t timesLent();

 private:
  struct BufferState {
    int flushes = 0;
    /// The last record that has been decoded.
    CUpti_Activity* done = nullptr;
  };

  const CuptiLibrary& cupti_;
  /// Taken before the other, which the program's threads wait for and is therefore never held while decoding.
  std::mutex decoding_;
  ActivityDecoder decoder_;
  std::mutex lending_;
  std::map<std::uint8_t*, BufferState> inUse_;
  std::vector<std::uint8_t*> spare_;
  std::uint64_t timesLent_ = 0;
};

}  // namespace warpline::injected
