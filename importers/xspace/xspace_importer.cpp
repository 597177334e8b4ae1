#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "importers/chrome/event_placer.h"
#include "importers/chrome/gpu_arguments.h"
#include "importers/common/protobuf.h"
#include "importers/importer.h"
#include "importers/xspace/xplane.h"
#include "timeline/base/errors.h"
#include "timeline/base/text.h"

namespace warpline {
namespace {

/// XLA's JSON is a copy of its XSpace, so each event is put into that form, and the JSON importer says what it means.
class XSpaceReader {
 public:
  XSpaceReader(const Path& path, TraceBuilder& builder, Job& job)
      : file_(File::openToRead(path)), size_(file_.size()), builder_(builder), job_(job), placer_(builder) {}

  void read() {
    enum Field : std::uint8_t { kPlane = 1, kError, kWarning, kHost };
    for (FieldWalker space(file_, {0, size_}); space.next(); job_.throwIfCanceled()) {
      if (space.field() == kPlane) readPlane(XPlane(file_, space.extent(), job_));
      if (space.field() == kError) builder_.report(Problem::RecorderLostData, space.bytes());
      if (space.field() == kWarning) builder_.report(Problem::RecorderMessage, space.bytes());
      if (space.field() == kHost) builder_.setHost(space.bytes());
    }
    placer_.finish(job_);
    if (placer_.sawEpochTimes()) builder_.setWallClock(0);
  }

 private:
  struct Line {
    std::string pid;
    std::string tid;
    std::int64_t start = 0;
  };

  void readPlane(const XPlane& plane) {
    if (const std::int64_t start = numberIn(plane.stat("profile_start_time")); start > 0) builder_.setWallClock(start);
    if (plane.lines().empty()) return;
    // Several planes have the pid of the one process, so the others go by their names.
    const bool isHost = plane.name() == "/host:CPU" && !plane.stat("process_id").empty();
    const std::string pid(isHost ? plane.stat("process_id") : plane.name());
    ChromePlaces::Process& process = placer_.places().process(pid);
    process.name = plane.name();
    if (ChromePlaces::isGpu(process)) describeGpu(plane, placer_.places().gpuOf(process));
    for (const FieldWalker::Extent& line : plane.lines()) readLine(plane, pid, line);
  }

  void describeGpu(const XPlane& plane, RowId row) {
    const auto small = [&](std::string_view key) {
      return static_cast<std::int32_t>(
          std::clamp<std::int64_t>(numberIn(plane.stat(key)), 0, std::numeric_limits<std::int32_t>::max()));
    };
    builder_.setLabel(row, plane.stat("gpu_device_name"));
    Gpu& gpu = builder_.rows().describe(row);
    gpu.memoryBytes = std::max<std::int64_t>(numberIn(plane.stat("memory_size")), 0);
    gpu.major = small("compute_cap_major");
    gpu.minor = small("compute_cap_minor");
    gpu.smCount = small("core_count");
    const std::string_view vendor = plane.stat("device_vendor");
    gpu.isForeign = !vendor.empty() && !containsIgnoringCase(vendor, "nvidia") ? 1 : 0;
  }

  void readLine(const XPlane& plane, const std::string& pid, FieldWalker::Extent extent) {
    enum Field : std::uint8_t { kId = 1, kName, kStart, kEvent, kDisplayName = 11 };
    constexpr std::size_t kBatchBytes = std::size_t{256} << 10;
    Line line{pid, "0"};
    std::string name;
    std::string displayName;
    for (FieldWalker fields(file_, extent); fields.next(); job_.throwIfCanceled()) {
      // The JSON has the same 32 bits of a thread's id.
      if (fields.field() == kId) line.tid = std::to_string(static_cast<std::uint32_t>(fields.number()));
      if (fields.field() == kName) name = fields.bytes();
      if (fields.field() == kStart) line.start = fields.number();
      if (fields.field() == kDisplayName) displayName = fields.bytes();
    }
    placer_.places().thread(pid, line.tid).name = displayName.empty() ? name : displayName;
    for (FieldWalker fields(file_, extent); fields.next();) {
      if (fields.field() == kEvent) decodeEvent(plane, line, fields.bytes());
      if (heldBytes_ < kBatchBytes) continue;
      placeBatch();
      job_.report(static_cast<double>(fields.extent().end) / static_cast<double>(size_));
    }
    placeBatch();
  }

  void decodeEvent(const XPlane& plane, const Line& line, std::string_view bytes) {
    enum Field : std::uint8_t { kMetadata = 1, kOffset, kDuration, kStat, kOccurrences };
    constexpr std::int64_t kPicosecondsInNanosecond = 1000;
    event_.parse(bytes);
    if (event_.has(kOccurrences)) return builder_.report(Problem::NotShown, "summaries of events, which have no time");
    const std::int64_t offset = event_.number(kOffset);
    const std::int64_t duration = event_.number(kDuration);
    const XPlane::EventMetadata* metadata = plane.metadata(event_.number(kMetadata));
    JsonEvent json{.phase = "X",
                   .name = nameOf(metadata, event_.number(kMetadata)),
                   .pid = line.pid,
                   .tid = line.tid,
                   .isEmpty = false};
    if (!kAllTime.contains({line.start}) || !kAllTime.contains({offset}) || !kAllTime.contains({duration}))
      return builder_.report(Problem::AbsurdTime, json.name);
    // Both ends are rounded, and not the length, so that events still nest.
    const std::int64_t start = offset / kPicosecondsInNanosecond;
    json.timestamp = hold(fmt::format("{}e-3", line.start + start));
    json.duration = hold(fmt::format("{}e-3", (offset + duration) / kPicosecondsInNanosecond - start));

    arguments_.clear();
    if (metadata != nullptr) {
      for (const XPlane::Stat& stat : metadata->stats) addArgument(stat.key, stat.value, stat.isText);
      if (!metadata->displayName.empty()) addArgument("long_name", metadata->name, true);
    }
    listRepeated(bytes, kStat, stats_);
    for (const std::string_view entry : stats_) {
      if (std::optional<XPlane::Stat> stat = plane.decodeStat(entry))
        addArgument(stat->key, hold(std::move(stat->value)), stat->isText);
    }
    json.arguments = arguments_;
    if (duration == 0 && std::ranges::count(arguments_, "correlation_id", &JsonArgument::key) == 0 &&
        line.pid.find("/device:") == std::string::npos)
      json.phase = "i";
    decoder_.visit(json);
  }

  std::string_view nameOf(const XPlane::EventMetadata* metadata, std::int64_t id) {
    if (metadata != nullptr) return metadata->displayName.empty() ? metadata->name : metadata->displayName;
    builder_.report(Problem::DanglingId, fmt::format("the plane has no event metadata {}", id));
    return hold(fmt::format("(name {})", id));
  }

  void addArgument(std::string_view key, std::string_view value, bool isText) {
    arguments_.push_back({key, value, isText});
    heldBytes_ += key.size() + value.size();
  }

  /// Keeps a text until its batch has been placed.
  std::string_view hold(std::string text) {
    heldBytes_ += sizeof(std::string) + text.size();
    return texts_.emplace_back(std::move(text));
  }

  void placeBatch() {
    placer_.place(decoder_);
    decoder_.clear();
    texts_.clear();
    heldBytes_ = 0;
  }

  File file_;
  std::uint64_t size_;
  TraceBuilder& builder_;
  Job& job_;
  EventPlacer placer_;
  EventDecoder decoder_;
  Message event_;
  std::vector<std::string_view> stats_;
  std::vector<JsonArgument> arguments_;
  std::deque<std::string> texts_;
  std::size_t heldBytes_ = 0;
};

/// It has no magic number. It begins with a plane, which begins with its id or its name.
bool isXSpace(TraceFile& file) {
  std::string_view head = file.head();
  if (!file.startsWith("\n")) return false;
  try {
    head.remove_prefix(1);
    static_cast<void>(takeVarint(head));
    if (head.starts_with('\x08')) static_cast<void>(takeVarint(head = head.substr(1)));
    if (!head.starts_with('\x12')) return false;
    static_cast<void>(takeVarint(head = head.substr(1)));
  } catch (const MalformedMessage&) {
    return false;
  }
  return head.starts_with('/') || contains(head, "/host:") || contains(head, "/device:") ||
         head.starts_with("Task Environment");
}

void importXSpace(TraceFile& file, TraceBuilder& builder) {
  file.beginReading();
  try {
    XSpaceReader(file.path(), builder, file.job()).read();
  } catch (const MalformedMessage& fault) {
    // The names of a plane's events follow them, so what comes before a cut cannot be used.
    throw InputError(
        std::string("It is an XLA profile (.xplane.pb) that is truncated or damaged: ") + fault.what() + ".",
        "Copy it again, or open the .trace.json.gz beside it.");
  }
}

}  // namespace

Importer xspaceImporter() { return {{"xspace"}, {".xplane.pb"}, isXSpace, importXSpace}; }

}  // namespace warpline
