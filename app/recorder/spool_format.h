#pragma once

#include <array>
#include <cstdint>

// What `warpline record` and the library that it injects have in common. They meet in a folder, which holds the
// settings, a spool for each recorded process, and, once recording should end, a file named kStopFile.
//
// A spool is records, appended one after the other: a Header, one of the structs below, and then any text. Whatever
// lies before a cut can be read. Times are nanoseconds since 1970, and 0 where CUPTI took none. A later version may add
// kinds of record, but never changes one.
namespace warpline::spool {

inline constexpr const char* kFolderVariable = "WARPLINE_SPOOL";
inline constexpr const char* kSettingsFile = "settings";
inline constexpr const char* kStopFile = "stop";
inline constexpr const char* kSpoolEnding = ".events";
inline constexpr std::uint32_t kVersion = 1;

/// What to record.
enum Traced : std::uint32_t {
  kKernels = 1,
  kTransfers = 2,
  kCalls = 4,
  kWaits = 8,
  kAllocations = 16,
  kNvtx = 32,
  kPolling = 64,
};

enum class Capture : std::uint32_t { Always, ProfilerCalls, NvtxRange };

struct Header {
  std::uint32_t type = 0;
  /// Of the struct and its text.
  std::uint32_t bytes = 0;
};

/// The one record of the settings file. Text: the output's pattern, the host and the capture range, apart by zeros.
struct Settings {
  static constexpr std::uint32_t kType = 1;
  std::int64_t origin = 0;
  std::int64_t delay = 0;
  std::uint32_t traced = 0;
  Capture capture = Capture::Always;
  std::uint32_t version = kVersion;
  std::uint32_t padding = 0;
};

/// The first record. Text: the program's name and the trace's file, apart by a zero.
struct Process {
  static constexpr std::uint32_t kType = 2;
  std::uint32_t pid = 0;
  std::int32_t rank = -1;
};

/// From here on records wait in buffers, so a spool without an End is incomplete. Text: the path of CUPTI.
struct CudaStarted {
  static constexpr std::uint32_t kType = 3;
  std::uint32_t cuptiVersion = 0;
};

struct End {
  static constexpr std::uint32_t kType = 4;
  std::int64_t time = 0;
};

/// Gives a number to its text, before any record uses that.
struct Text {
  static constexpr std::uint32_t kType = 5;
  std::uint32_t id = 0;
};

/// Its text is for the user.
struct Message {
  static constexpr std::uint32_t kType = 6;
  /// Recording failed or ended early.
  std::uint32_t isFatal = 0;
};

struct Dropped {
  static constexpr std::uint32_t kType = 7;
  std::uint64_t count = 0;
};

/// Text: its name.
struct Device {
  static constexpr std::uint32_t kType = 8;
  std::array<std::uint8_t, 16> uuid{};
  std::uint64_t memoryBytes = 0;
  std::uint32_t id = 0;
  std::uint32_t major = 0;
  std::uint32_t minor = 0;
  std::uint32_t sms = 0;
  std::uint32_t warpSize = 0;
  std::uint32_t warpsPerSm = 0;
  std::uint32_t blocksPerSm = 0;
  std::uint32_t registersPerSm = 0;
  std::uint32_t registersPerBlock = 0;
  std::uint32_t sharedPerSm = 0;
  std::uint32_t sharedPerBlock = 0;
  std::uint32_t threadsPerBlock = 0;
};

struct Context {
  static constexpr std::uint32_t kType = 9;
  std::uint32_t id = 0;
  std::uint32_t device = 0;
  std::uint32_t nullStream = 0;
  /// Not 0 for a green context.
  std::uint32_t sms = 0;
};

struct Stream {
  static constexpr std::uint32_t kType = 10;
  std::uint32_t id = 0;
  std::uint32_t context = 0;
  std::int32_t priority = 0;
  std::uint32_t flag = 0;
};

enum class Named : std::uint32_t { SystemThread, Thread, Device, Context, Stream, Category };

/// Text: the name; for a category, its domain and a zero come first.
struct Name {
  static constexpr std::uint32_t kType = 11;
  Named what = Named::Thread;
  std::uint32_t id = 0;
};

/// When and where something happened on a GPU.
struct Work {
  std::int64_t start = 0;
  std::int64_t end = 0;
  std::uint32_t device = 0;
  std::uint32_t context = 0;
  std::uint32_t stream = 0;
  std::uint32_t correlation = 0;
};

struct Kernel {
  static constexpr std::uint32_t kType = 12;
  Work work;
  std::uint64_t graphNode = 0;
  std::int64_t gridId = 0;
  std::uint64_t localTotal = 0;
  std::uint32_t name = 0;
  std::array<std::int32_t, 3> grid{};
  std::array<std::int32_t, 3> block{};
  std::array<std::uint32_t, 3> cluster{};
  std::uint32_t registers = 0;
  std::int32_t staticShared = 0;
  std::int32_t dynamicShared = 0;
  std::uint32_t carveOut = 0;
  std::uint32_t localPerThread = 0;
  std::uint32_t maxActiveClusters = 0;
  std::uint32_t launchType = 0;
  std::uint32_t graph = 0;
};

/// Kinds of copy and of memory are CUPTI's numbers.
struct Copy {
  static constexpr std::uint32_t kType = 13;
  Work work;
  std::uint64_t graphNode = 0;
  std::uint64_t bytes = 0;
  std::uint32_t kind = 0;
  std::uint32_t sourceKind = 0;
  std::uint32_t targetKind = 0;
  /// These are -1 but between peers.
  std::int32_t sourceDevice = -1;
  std::int32_t targetDevice = -1;
  std::uint32_t padding = 0;
};

struct Fill {
  static constexpr std::uint32_t kType = 14;
  Work work;
  std::uint64_t graphNode = 0;
  std::uint64_t bytes = 0;
  std::uint32_t value = 0;
  std::uint32_t memoryKind = 0;
};

/// CUPTI gives no device for this or the next; their context does.
struct Wait {
  static constexpr std::uint32_t kType = 15;
  Work work;
  std::uint32_t type = 0;
  std::uint32_t event = 0;
};

/// An event was put into a stream. It has no times.
struct EventRecorded {
  static constexpr std::uint32_t kType = 16;
  Work work;
  std::uint64_t event = 0;
};

struct Allocation {
  static constexpr std::uint32_t kType = 17;
  Work work;
  std::uint64_t address = 0;
  std::uint64_t bytes = 0;
  std::uint32_t memoryKind = 0;
  std::uint32_t isFree = 0;
};

enum class Caller : std::uint32_t { Runtime, Driver, Overhead };

struct Call {
  static constexpr std::uint32_t kType = 18;
  std::int64_t start = 0;
  std::int64_t end = 0;
  std::uint32_t thread = 0;
  std::uint32_t correlation = 0;
  std::uint32_t name = 0;
  std::uint32_t status = 0;
  Caller caller = Caller::Runtime;
  std::uint32_t padding = 0;
};

enum class Annotating : std::uint32_t { Mark, Push, Start };
enum class Payload : std::uint32_t { None, Whole, Real };

/// An NVTX mark, or the start of a range. Text: the domain and the name, apart by a zero.
struct Annotation {
  static constexpr std::uint32_t kType = 19;
  std::int64_t time = 0;
  std::uint64_t id = 0;
  std::int64_t whole = 0;
  double real = 0;
  std::uint32_t thread = 0;
  std::uint32_t category = 0;
  Annotating kind = Annotating::Mark;
  Payload payload = Payload::None;
};

struct RangeEnd {
  static constexpr std::uint32_t kType = 20;
  std::int64_t time = 0;
  std::uint64_t id = 0;
};

}  // namespace warpline::spool
