#include <asm/perf_regs.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <optional>

#include "app/recorder/injected/stack_snapshot.h"

namespace warpline::injected {
namespace {

/// A sample lists its registers in the order of these numbers.
#if defined(__x86_64__)
constexpr std::array kPerfRegisters{PERF_REG_X86_BP, PERF_REG_X86_SP, PERF_REG_X86_IP};
#else
constexpr std::array kPerfRegisters{PERF_REG_ARM64_X29, PERF_REG_ARM64_SP, PERF_REG_ARM64_PC};
#endif

/// The start of a sample. The stack follows, and then the number of its bytes that are real.
struct PerfSample {
  perf_event_header header;
  std::uint64_t time;
  std::uint64_t abi;
  std::uint64_t framePointer;
  std::uint64_t stackPointer;
  std::uint64_t instruction;
  std::uint64_t stackBytes;
};

/// It holds three samples.
constexpr std::size_t kRingBytes = 4 * StackSnapshot::kMostBytes;

std::size_t mappedBytes() { return static_cast<std::size_t>(::getpagesize()) + kRingBytes; }

class PerfSnapshots final : public SnapshotSource {
 public:
  PerfSnapshots(void* mapping, std::chrono::nanoseconds period)
      : control_(static_cast<perf_event_mmap_page*>(mapping)),
        ring_(static_cast<const std::byte*>(mapping) + ::getpagesize()),
        period_(period) {}
  PerfSnapshots(const PerfSnapshots&) = delete;
  PerfSnapshots& operator=(const PerfSnapshots&) = delete;
  ~PerfSnapshots() override { ::munmap(control_, mappedBytes()); }

  bool take(StackSnapshot& snapshot) override {
    const std::uint64_t head = std::atomic_ref(control_->data_head).load(std::memory_order_acquire);
    std::optional<std::uint64_t> latest;
    for (std::uint64_t at = control_->data_tail; at < head;) {
      const auto header = valueAt<perf_event_header>(*this, at);
      if (header.type == PERF_RECORD_SAMPLE && header.size > sizeof(PerfSample) + StackSnapshot::kMostBytes)
        latest = at;
      at += header.size;
    }
    if (latest) {
      const auto sample = valueAt<PerfSample>(*this, *latest);
      snapshot.time = std::chrono::steady_clock::time_point(std::chrono::nanoseconds(sample.time));
      snapshot.instruction = sample.instruction;
      snapshot.stackPointer = sample.stackPointer;
      snapshot.framePointer = sample.framePointer;
      snapshot.size =
          std::min(valueAt<std::size_t>(*this, *latest + sizeof sample + sample.stackBytes), snapshot.stack.size());
      copy(*latest + sizeof sample, std::span(snapshot.stack).first(snapshot.size));
    }
    std::atomic_ref(control_->data_tail).store(head, std::memory_order_release);
    return latest.has_value();
  }

  [[nodiscard]] std::chrono::nanoseconds longestPause() const override { return period_ * 3; }

  /// `from` counts bytes since the ring was made.
  void copy(std::uint64_t from, std::span<std::byte> to) const {
    const std::size_t untilEnd = std::min(to.size(), kRingBytes - from % kRingBytes);
    std::memcpy(to.data(), ring_ + from % kRingBytes, untilEnd);
    std::memcpy(to.data() + untilEnd, ring_, to.size() - untilEnd);
  }

 private:
  perf_event_mmap_page* control_;
  const std::byte* ring_;
  std::chrono::nanoseconds period_;
};

}  // namespace

std::unique_ptr<SnapshotSource> snapshotsByPerf(std::uint32_t thread, std::chrono::nanoseconds period) {
  perf_event_attr event{.type = PERF_TYPE_SOFTWARE, .size = sizeof event, .config = PERF_COUNT_SW_TASK_CLOCK};
  event.sample_period = static_cast<std::uint64_t>(period.count());
  event.sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  for (const int number : kPerfRegisters) event.sample_regs_user |= std::uint64_t{1} << number;
  event.sample_stack_user = StackSnapshot::kMostBytes;
  event.use_clockid = 1;
  event.clockid = CLOCK_MONOTONIC;
  event.exclude_hv = 1;
  const auto open = [&] {
    return static_cast<int>(::syscall(SYS_perf_event_open, &event, thread, -1, -1, PERF_FLAG_FD_CLOEXEC));
  };
  int file = open();
  if (file < 0) {
    // Without privileges, a thread is sampled only outside system calls.
    event.exclude_kernel = 1;
    file = open();
  }
  if (file < 0) return nullptr;
  // The mapping keeps the event alive.
  void* mapping = ::mmap(nullptr, mappedBytes(), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  ::close(file);
  return mapping == MAP_FAILED ? nullptr : std::make_unique<PerfSnapshots>(mapping, period);
}

}  // namespace warpline::injected
