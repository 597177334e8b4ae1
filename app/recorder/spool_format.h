#pragma once

#include <array>
#include <compare>
#include <cstdint>

#include "timeline/names/thread_activity.h"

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
  kStacks = 128,
  kWholeGraphs = 256,
  /// With kStacks: launches that repeat get their stacks only now and then.
  kFewerStacks = 512,
  kKernelSamples = 1024,
};

enum class Capture : std::uint32_t { Always, ProfilerCalls, NvtxRange };

struct Header {
  std::uint32_t type = 0;
  /// Of the struct and its text.
  std::uint32_t bytes = 0;
};

/// The first record of the settings file. Text: the output's pattern, the host and the capture range, apart by zeros.
struct Settings {
  static constexpr std::uint32_t kType = 1;
  std::int64_t origin = 0;
  std::int64_t delay = 0;
  std::uint32_t traced = 0;
  Capture capture = Capture::Always;
  std::uint32_t version = kVersion;
  /// 0 for none.
  std::uint32_t hostSamplesPerSecond = 0;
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

/// The kinds of Copy that unified memory makes by itself, with Nsight Systems' numbers.
enum Migration : std::uint32_t { kMigrationToDevice = 11, kMigrationToHost, kMigrationBetweenDevices };

/// Page faults in unified memory that were served together.
struct PageFaults {
  static constexpr std::uint32_t kType = 39;
  std::int64_t start = 0;
  std::int64_t end = 0;
  std::uint64_t address = 0;
  std::uint32_t count = 0;
  /// -1 for the host.
  std::int32_t device = -1;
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

/// A run of queries of a stream or an event, up to the one that found it done. Text: the name of the function.
struct Polling {
  static constexpr std::uint32_t kType = 37;
  Wait wait;
  std::uint32_t thread = 0;
  std::uint32_t padding = 0;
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
enum class Payload : std::uint32_t { None, Whole, Real, Unsigned };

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

enum class CounterMode : std::uint32_t { Off, Overview, Full };

/// It may follow the Settings in their file. Text: the regular expression that kernels must match, or nothing.
struct CounterSettings {
  static constexpr std::uint32_t kType = 21;
  /// The nanoseconds that measuring may add to each process.
  std::int64_t budget = 0;
  CounterMode mode = CounterMode::Off;
  std::uint32_t padding = 0;
};

/// The recorder has held a call up. What is left of the call's own time lies between these two.
struct HeldCall {
  static constexpr std::uint32_t kType = 22;
  std::int64_t start = 0;
  std::int64_t end = 0;
  std::uint32_t correlation = 0;
  std::uint32_t padding = 0;
};

/// A launch ran under the counters, between these times. Text: its kernel's mangled name.
struct MeasuredLaunch {
  static constexpr std::uint32_t kType = 23;
  std::int64_t start = 0;
  std::int64_t end = 0;
  std::uint32_t correlation = 0;
  std::uint32_t padding = 0;
};

/// Of a MeasuredLaunch. Text: its name.
struct Metric {
  static constexpr std::uint32_t kType = 24;
  double value = 0;
  std::uint32_t correlation = 0;
  std::uint32_t padding = 0;
};

/// A program or library. Text: its path, and its build id in hexadecimal.
struct Module {
  static constexpr std::uint32_t kType = 25;
  std::uint32_t id = 0;
};

struct NativeFrame {
  /// A return address, as the module's file counts them.
  std::uint64_t address = 0;
  /// 0 for code in no module.
  std::uint32_t module = 0;
  std::uint32_t padding = 0;
};

/// In place of a text, NativeFrames follow, innermost first.
struct NativeStack {
  static constexpr std::uint32_t kType = 26;
  std::uint32_t id = 0;
};

/// One frame of a stack; they come innermost first. Text: the file and the function.
struct PythonFrame {
  static constexpr std::uint32_t kType = 27;
  std::uint32_t stack = 0;
  std::int32_t line = 0;
};

/// The ids of stacks, or 0.
struct Stacks {
  std::uint32_t native = 0;
  std::uint32_t python = 0;
  /// The thread has no Python frames, and those are the last that any thread had.
  std::uint32_t isBorrowed = 0;

  friend auto operator<=>(const Stacks&, const Stacks&) = default;
};

/// It comes before its Call.
struct CallStack {
  static constexpr std::uint32_t kType = 28;
  std::uint32_t correlation = 0;
  Stacks stacks;
};

/// The time for which the samples of a thread were alike.
struct HostStretch {
  static constexpr std::uint32_t kType = 38;
  std::int64_t start = 0;
  std::int64_t end = 0;
  std::uint32_t thread = 0;
  Stacks stacks;
  /// The thread that it waits for, or 0.
  std::uint32_t gilHolder = 0;
  ThreadActivity activity = ThreadActivity::Running;
  std::array<std::uint8_t, 3> padding{};
};

/// A node of a graph was made, or else cloned from `original`.
struct GraphNode {
  static constexpr std::uint32_t kType = 29;
  std::int64_t time = 0;
  std::uint64_t id = 0;
  std::uint64_t original = 0;
  std::uint32_t thread = 0;
  /// A CUgraphNodeType.
  std::uint32_t type = 0;
  Stacks stacks;
  std::uint32_t padding = 0;
};

struct GraphEdge {
  static constexpr std::uint32_t kType = 30;
  std::uint64_t from = 0;
  std::uint64_t to = 0;
};

/// A graph's launch, recorded without its nodes.
struct WholeGraph {
  static constexpr std::uint32_t kType = 31;
  Work work;
  std::uint64_t graph = 0;
};

/// Text: a kernel's mangled name, and the file that defines it.
struct Definition {
  static constexpr std::uint32_t kType = 32;
  std::uint32_t line = 0;
};

/// One field of a schema of NVTX payloads, with NVTX's numbers. Text: the domain, and the field's name.
struct PayloadField {
  static constexpr std::uint32_t kType = 33;
  std::uint64_t schema = 0;
  std::uint64_t index = 0;
  std::uint64_t type = 0;
  std::uint64_t offset = 0;
  std::uint64_t flags = 0;
};

/// What it takes to find the end of a PayloadField, which it precedes. Text: the domain.
struct PayloadFieldSize {
  static constexpr std::uint32_t kType = 36;
  std::uint64_t schema = 0;
  std::uint64_t length = 0;
  std::uint64_t packing = 0;
};

/// It comes before the end of its range, and before its mark. In place of a text, its bytes follow.
struct BinaryPayload {
  static constexpr std::uint32_t kType = 34;
  std::uint64_t annotation = 0;
  std::uint64_t schema = 0;
};

/// A thread was held up by the recorder or the driver. Text: what for.
struct Overhead {
  static constexpr std::uint32_t kType = 35;
  std::int64_t start = 0;
  std::int64_t end = 0;
  std::uint32_t thread = 0;
  std::uint32_t padding = 0;
};

/// The code of kernels that have samples. In place of a text, its bytes follow.
struct Cubin {
  static constexpr std::uint32_t kType = 40;
  std::uint64_t checksum = 0;
};

/// The InstructionSamples after it are of this kernel. Text: its mangled name.
struct SampledKernel {
  static constexpr std::uint32_t kType = 41;
  /// That of its Cubin, or 0 if it has none.
  std::uint64_t checksum = 0;
};

/// How often a warp was found at one instruction for one reason, since the last such record. Text: CUPTI's reason.
struct InstructionSamples {
  static constexpr std::uint32_t kType = 42;
  /// Bytes from the start of the kernel's code.
  std::uint64_t offset = 0;
  std::uint64_t count = 0;
};

}  // namespace warpline::spool
