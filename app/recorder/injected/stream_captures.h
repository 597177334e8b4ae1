#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>

namespace warpline::injected {

/// Which streams are being captured into graphs, followed from the program's calls without asking the driver. What is
/// put into such a stream does not happen, so it is no wait and no launch. Thread-safe.
class StreamCaptures {
 public:
  [[nodiscard]] bool isAnyActive() const { return isAnyActive_; }

  void begin(std::uint32_t stream);
  void end(std::uint32_t stream);
  /// Both say whether the call was captured. A stream that waits for a captured event joins its capture.
  [[nodiscard]] bool recordEvent(const void* event, std::uint32_t stream);
  [[nodiscard]] bool waitForEvent(std::uint32_t stream, const void* event);

 private:
  std::atomic<bool> isAnyActive_ = false;
  std::mutex mutex_;
  /// Each with the stream in which its capture began.
  std::map<std::uint32_t, std::uint32_t> streams_;
  std::map<const void*, std::uint32_t> events_;
};

}  // namespace warpline::injected
