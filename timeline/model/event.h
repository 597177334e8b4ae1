#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "timeline/base/ids.h"
#include "timeline/base/time.h"

namespace warpline {

/// What an event is. The kind belongs to the name, so events need not store it.
enum class EventKind : std::uint8_t {
  Kernel,
  Copy,
  Fill,
  /// A whole graph launch, recorded without its nodes.
  Graph,
  Wait,
  Fault,
  /// A range that the recorder repeated on the GPU's rows.
  MirroredRange,
  /// A kernel's launch that ran under hardware counters, which are its attributes. It lasts as long as measuring did.
  MeasuredLaunch,
  Call,
  OsCall,
  /// The user's own: an annotation, or a range in the default NVTX domain.
  Range,
  /// A range in a named NVTX domain.
  LibraryRange,
  Operator,
  PythonFrame,
  Mark,
  Overhead,
  /// The thread is on a CPU.
  Running,
  /// The time for which the samples of a thread had one frame at one line.
  SampledFrame,
  /// Not an event: the name of a row, a GPU or the like.
  Label,
};

inline constexpr auto kKindTitles = std::to_array<std::string_view>(
    {"Kernel", "Copy", "Fill", "Graph", "Wait", "Unified memory event", "Recorded GPU range", "Measured launch",
     "CUDA call", "OS call", "Range", "Range", "Operator", "Python frame", "Mark", "Profiler overhead",
     "Running on a CPU", "Sampled frame", "Label"});

[[nodiscard]] constexpr std::string_view titleOf(EventKind kind) { return kKindTitles.at(indexOf(kind)); }
[[nodiscard]] constexpr bool isTransfer(EventKind kind) { return kind == EventKind::Copy || kind == EventKind::Fill; }
[[nodiscard]] constexpr bool isGpuWork(EventKind kind) { return kind <= EventKind::Graph; }
[[nodiscard]] constexpr bool hasLaunch(EventKind kind) {
  return kind == EventKind::Kernel || kind == EventKind::MeasuredLaunch;
}
[[nodiscard]] constexpr bool isRange(EventKind kind) {
  return kind == EventKind::Range || kind == EventKind::LibraryRange;
}

/// A range, an operator or a Python frame: a stretch of a thread that has launches within it.
[[nodiscard]] constexpr bool isHostSpan(EventKind kind) {
  return isRange(kind) || kind == EventKind::Operator || kind == EventKind::PythonFrame;
}

/// Its name is a frame of a stack.
[[nodiscard]] constexpr bool isFrame(EventKind kind) {
  return kind == EventKind::PythonFrame || kind == EventKind::SampledFrame;
}

/// A set of kinds of events.
class EventKinds {
 public:
  constexpr EventKinds() = default;
  constexpr EventKinds(std::initializer_list<EventKind> kinds) {
    for (const EventKind kind : kinds) bits_ |= 1U << indexOf(kind);
  }
  [[nodiscard]] static constexpr EventKinds all() { return EventKinds((1U << indexOf(EventKind::Label)) - 1); }

  [[nodiscard]] constexpr bool contains(EventKind kind) const { return (bits_ >> indexOf(kind) & 1U) != 0; }
  [[nodiscard]] constexpr bool intersects(EventKinds other) const { return (bits_ & other.bits_) != 0; }
  [[nodiscard]] constexpr int size() const { return std::popcount(bits_); }
  friend constexpr EventKinds operator|(EventKinds a, EventKinds b) { return EventKinds(a.bits_ | b.bits_); }
  friend constexpr EventKinds operator-(EventKinds a, EventKinds b) { return EventKinds(a.bits_ & ~b.bits_); }

 private:
  explicit constexpr EventKinds(std::uint32_t bits) : bits_(bits) {}

  std::uint32_t bits_ = 0;
};

/// A copy of one stored event, on its trace's clock. Its kind is that of its name.
struct Event {
  EventId id = EventId::None;
  Time start;
  Duration duration;
  NameId name = NameId::None;
  /// A kernel's or measured launch's Launch, a copy's or fill's Transfer, a wait's Wait, a call's correlation id, a
  /// graph's id.
  std::uint32_t detail = 0;

  [[nodiscard]] Time end() const { return start + duration; }
  [[nodiscard]] TimeRange span() const { return {start, end()}; }
};

/// A number that the file does not give.
inline constexpr std::int32_t kUnknown = -1;

struct Dim3 {
  std::int32_t x = 0;
  std::int32_t y = 0;
  std::int32_t z = 0;

  /// 0 where unknown.
  [[nodiscard]] constexpr std::int64_t volume() const {
    constexpr double kAbsurd = 9e18;
    if (x <= 0 || y <= 0 || z <= 0 || 1.0 * x * y * z > kAbsurd) return 0;
    return std::int64_t{x} * y * z;
  }
  friend auto operator<=>(const Dim3&, const Dim3&) = default;
};

/// "4096", "8 × 16"; trailing ones are left out.
[[nodiscard]] std::string formatDim3(Dim3 size);

/// One way in which a kernel was launched; all launches that are alike share it.
struct Launch {
  NameId name = NameId::None;
  GpuId gpu = GpuId::None;
  Dim3 grid;
  Dim3 block;
  Dim3 cluster;
  std::int32_t registers = kUnknown;
  /// Static and dynamic together.
  std::int32_t sharedBytes = kUnknown;
  std::int32_t dynamicSharedBytes = kUnknown;
  std::int32_t carveOutBytes = kUnknown;
  std::int32_t localBytes = kUnknown;
  std::int32_t maxActiveClusters = 0;
  /// The SMs of the green context that it ran in, or 0.
  std::int32_t partitionSms = 0;
  /// The local memory that the driver had reserved for all threads of the GPU, or 0. It grows for a kernel with much.
  std::int32_t localPoolKibibytes = 0;
  /// Where the kernel is defined, as a frame of a stack.
  NameId definition = NameId::None;
};

enum class MemoryKind : std::uint8_t { Unknown, Pageable, Pinned, Device, Array, Managed, DeviceStatic, ManagedStatic };

inline constexpr auto kMemoryKindNames = std::to_array<std::string_view>(
    {"", "pageable", "pinned", "device", "array", "managed", "device static", "managed static"});

/// A copy or fill. Its name gives the direction.
struct Transfer {
  std::int64_t bytes = kUnknown;
  std::int16_t sourceGpu = kUnknown;
  std::int16_t targetGpu = kUnknown;
  MemoryKind source = MemoryKind::Unknown;
  MemoryKind target = MemoryKind::Unknown;
  std::uint16_t padding = 0;

  [[nodiscard]] bool isPageable() const { return source == MemoryKind::Pageable || target == MemoryKind::Pageable; }
};

/// Bytes a second. Nothing where the size is unknown or no time passed.
[[nodiscard]] inline std::optional<double> bandwidthOf(std::int64_t bytes, Duration time) {
  return bytes >= 0 && time.ns > 0 ? std::optional(static_cast<double>(bytes) * 1e9 / time.real()) : std::nullopt;
}

/// A wait for the GPU, or of one stream for another.
struct Wait {
  std::int64_t stream = kUnknown;
  std::int64_t event = kUnknown;
  std::int64_t awaitedStream = kUnknown;
  /// The correlation id of the call that recorded the event.
  std::int64_t record = kUnknown;
};

}  // namespace warpline
