#include "importers/snapshot/snapshot_records.h"

#include <algorithm>
#include <array>
#include <string>
#include <unordered_map>
#include <utility>

#include "timeline/base/errors.h"
#include "timeline/names/stack_frame.h"

namespace warpline {
namespace {

struct ActionName {
  std::string_view name;
  AllocatorAction action;
  bool isExpandable = false;
};

/// A block cannot be used again before "free_completed", so "free_requested" is passed over, as notes are.
constexpr auto kActionNames = std::to_array<ActionName>({
    {"alloc", AllocatorAction::Allocate},
    {"free_completed", AllocatorAction::Free},
    {"segment_alloc", AllocatorAction::Reserve},
    {"segment_free", AllocatorAction::Release},
    {"segment_map", AllocatorAction::Reserve, true},
    {"segment_unmap", AllocatorAction::Release, true},
    {"oom", AllocatorAction::OutOfMemory},
});

StackFrame outermostFrameOf(std::string_view stack) { return parseFrame(stack.substr(stack.rfind('\n') + 1)); }

class RecordReader {
 public:
  RecordReader(const Pickle& pickle, TraceBuilder& builder, const Job& job)
      : pickle_(pickle),
        builder_(builder),
        job_(job),
        itemsLeft_(2 * pickle.itemCount()),
        textLeft_((std::size_t{64} << 20) + 16 * pickle.itemCount()) {}

  std::map<std::int64_t, DeviceRecords> run() {
    const Id root = pickle_.root();
    // torch.cuda.memory_snapshot() gives the segments alone.
    const Id segments = pickle_.isList(root) ? root : pickle_.member(root, "segments");
    if (!pickle_.isList(segments)) throw NotATrace("It is a Python pickle, but it has no list of segments.");
    for (const Id segment : visit(segments)) readSegment(segment);
    std::int64_t device = 0;
    for (const Id history : visit(pickle_.member(root, "device_traces"))) {
      backwardCall_ = NameId::None;
      for (const Id entry : visit(history)) readEntry(entry, device);
      ++device;
    }
    return std::move(devices_);
  }

 private:
  using Id = Pickle::Id;

  /// What withBackwardCall() makes of one stack during one call, and the call that is under way after it.
  struct Continued {
    NameId stack;
    NameId nextCall;
  };

  static constexpr std::int64_t kMostDevices = 1024;
  static constexpr std::int64_t kLargestAddress = std::int64_t{1} << 62;
  static constexpr std::int64_t kLargestSize = std::int64_t{1} << 60;

  /// Through the memo, a small file can repeat a long list or text any number of times.
  static void spend(std::size_t& left, std::size_t amount) {
    if (amount > left)
      throw InputError("The pickle repeats its own lists or frames far more often than a snapshot does.");
    left -= amount;
  }

  std::span<const Id> visit(Id list) {
    job_.throwIfCanceled();
    spend(itemsLeft_, pickle_.items(list).size());
    return pickle_.items(list);
  }

  [[nodiscard]] std::optional<std::int64_t> number(Id record, std::string_view key, std::int64_t most) const {
    const std::optional<std::int64_t> value = pickle_.integer(pickle_.member(record, key));
    return value && *value >= 0 && *value <= most ? value : std::nullopt;
  }

  void readSegment(Id segment) {
    const std::optional<std::int64_t> device = number(segment, "device", kMostDevices);
    const std::optional<std::int64_t> address = number(segment, "address", kLargestAddress);
    const std::optional<std::int64_t> size = number(segment, "total_size", kLargestSize);
    if (!device || !address || !size) return builder_.report(Problem::UnreadableEvent, "a segment");
    DeviceRecords& records = devices_[*device];
    records.segments[*address] = {.bytes = *size,
                                  .isExpandable = pickle_.isTrue(pickle_.member(segment, "is_expandable"))};
    // Blocks lie end to end, and old versions give them no address.
    std::int64_t offset = 0;
    for (const Id block : visit(pickle_.member(segment, "blocks"))) {
      const std::optional<std::int64_t> bytes = number(block, "size", *size - offset);
      if (!bytes) return builder_.report(Problem::UnreadableEvent, "a block");
      if (pickle_.text(pickle_.member(block, "state")).starts_with("active")) {
        const Id frames = pickle_.member(block, "frames");
        records.blocks[*address + offset] = {number(block, "requested_size", *bytes).value_or(*bytes),
                                             pickle_.items(frames).empty() ? NameId::None : stackOf(frames)};
      }
      offset += *bytes;
    }
  }

  void readEntry(Id entry, std::int64_t device) {
    constexpr std::int64_t kLatestMicrosecond = 4'000'000'000'000'000;
    const std::string_view name = pickle_.text(pickle_.member(entry, "action"));
    const auto known = std::ranges::find(kActionNames, name, &ActionName::name);
    if (known == kActionNames.end() && !name.empty()) return;
    const std::optional<std::int64_t> size = number(entry, "size", kLargestSize);
    const std::optional<std::int64_t> place = number(entry, name == "oom" ? "device_free" : "addr", kLargestAddress);
    if (name.empty() || !size || !place || device > kMostDevices)
      return builder_.report(Problem::UnreadableEvent, "an entry of the history");
    AllocatorEntry read{.action = known->action, .piece = {.bytes = *size, .isExpandable = known->isExpandable}};
    (read.action == AllocatorAction::OutOfMemory ? read.deviceFreeBytes : read.address) = *place;
    if (const std::optional<std::int64_t> time = number(entry, "time_us", kLatestMicrosecond))
      read.time = Time{*time * kMicrosecond.ns};
    if (read.action == AllocatorAction::Allocate || read.action == AllocatorAction::OutOfMemory)
      read.piece.stack = withBackwardCall(stackOf(pickle_.member(entry, "frames")));
    devices_[device].history.push_back(read);
  }

  /// A backward pass runs on autograd's own thread, whose stacks lack the program's frames. So they are continued with
  /// the stack at which backward() made the first gradient, until the thread that called it allocates again.
  NameId withBackwardCall(NameId stack) {
    const auto [entry, isNew] = continued_.try_emplace({stack, backwardCall_}, Continued{stack, backwardCall_});
    if (isNew) {
      const std::string text = builder_.text(stack);
      const std::string call = backwardCall_ == NameId::None ? "" : builder_.text(backwardCall_);
      spend(textLeft_, text.size() + call.size());
      const StackFrame root = outermostFrameOf(text);
      const StackFrame callRoot = outermostFrameOf(call);
      if (parseFrame(std::string_view(text).substr(0, text.find('\n'))).function == "_make_grads")
        entry->second.nextCall = stack;
      else if (root.file == callRoot.file && root.function == callRoot.function)
        entry->second.nextCall = NameId::None;
      else if (!call.empty() && !root.file.ends_with("threading.py"))
        entry->second.stack = builder_.label(text.empty() ? call : text + "\n" + call);
    }
    backwardCall_ = entry->second.nextCall;
    return entry->second.stack;
  }

  /// Empty for a native frame, of which most are the allocator's and the interpreter's own.
  const std::string& textOfFrame(Id frame) {
    constexpr std::size_t kLongestPart = 1024;
    const auto [entry, isNew] = frames_.try_emplace(frame);
    if (!isNew) return entry->second;
    const std::string_view file = pickle_.text(pickle_.member(frame, "filename")).substr(0, kLongestPart);
    const auto line = static_cast<int>(number(frame, "line", 0x7FFFFFFF).value_or(0));
    if (line > 0 && file != "??" && !file.empty() && StackFrame{.file = file, .line = line}.isPython())
      entry->second = sourceFrameText(file, line, pickle_.text(pickle_.member(frame, "name")).substr(0, kLongestPart));
    spend(textLeft_, entry->second.size());
    return entry->second;
  }

  NameId stackOf(Id frames) {
    if (const auto known = stackOfList_.find(frames); known != stackOfList_.end()) return known->second;
    // PyTorch writes a list for each entry, but each frame only once.
    const std::span<const Id> items = visit(frames);
    const std::string_view key(reinterpret_cast<const char*>(items.data()), items.size_bytes());
    const auto [entry, isNew] = stackOfFrames_.try_emplace(key);
    if (isNew) {
      std::string text;
      for (const Id frame : items) {
        const std::string& line = textOfFrame(frame);
        if (!line.empty() && text.size() < TraceBuilder::kLongestText / 16)
          text.append(text.empty() ? "" : "\n").append(line);
      }
      spend(textLeft_, text.size());
      entry->second = builder_.label(text);
    }
    return stackOfList_[frames] = entry->second;
  }

  const Pickle& pickle_;
  TraceBuilder& builder_;
  const Job& job_;
  std::size_t itemsLeft_;
  std::size_t textLeft_;
  std::map<std::int64_t, DeviceRecords> devices_;
  std::unordered_map<Id, std::string> frames_;
  std::unordered_map<Id, NameId> stackOfList_;
  std::unordered_map<std::string_view, NameId> stackOfFrames_;
  NameId backwardCall_ = NameId::None;
  std::map<std::pair<NameId, NameId>, Continued> continued_;
};

}  // namespace

std::map<std::int64_t, DeviceRecords> readSnapshotRecords(const Pickle& pickle, TraceBuilder& builder, const Job& job) {
  return RecordReader(pickle, builder, job).run();
}

}  // namespace warpline
