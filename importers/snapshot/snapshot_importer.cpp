#include <algorithm>
#include <optional>
#include <string>

#include "importers/common/byte_source.h"
#include "importers/importer.h"
#include "importers/snapshot/allocator_state.h"
#include "importers/snapshot/pickle.h"
#include "importers/snapshot/snapshot_records.h"
#include "timeline/base/errors.h"
#include "timeline/base/text.h"
#include "timeline/store/packed_attributes.h"

namespace warpline {
namespace {

/// Without `cache`, the mark does not say what was free in it.
void addOutOfMemory(TraceBuilder& builder, RowId gpu, Time time, const AllocatorEntry& entry,
                    const std::optional<AllocatorState::Cache>& cache) {
  std::string packed;
  appendAttribute(packed, kRequestedBytesKey, entry.piece.bytes);
  appendAttribute(packed, kDeviceFreeBytesKey, entry.deviceFreeBytes);
  if (cache) {
    appendAttribute(packed, kCachedBytesKey, cache->bytes);
    appendAttribute(packed, kLargestCachedBytesKey, cache->largest);
  }
  std::string stack = builder.text(entry.piece.stack);
  std::ranges::replace(stack, '\n', ';');
  if (!stack.empty()) appendAttribute(packed, {kCallStackKey, stack, Notation::Stack});
  builder.add(builder.rows().track(gpu, RowKind::Marks, builder.label("Out of memory")),
              {.start = time,
               .end = time,
               .name = builder.name(EventKind::Mark, "Out of memory"),
               .attributes = builder.attributes(packed)});
}

/// What was there before the history is allocated at `start`.
void replayDevice(TraceBuilder& builder, RowId gpu, const DeviceRecords& records, Time start, const Job& job) {
  // Measuring the cache visits every block, so it is done only for the last errors.
  constexpr std::ptrdiff_t kMostMeasured = 100;
  AllocatorState state(records.segments, records.blocks);
  for (auto entry = records.history.rbegin(); entry != records.history.rend(); ++entry) state.undo(*entry);

  const RowId allocated = builder.counter(gpu, "PyTorch allocated", CounterUnit::Bytes);
  const RowId reserved = builder.counter(gpu, "PyTorch reserved", CounterUnit::Bytes);
  Time time = start;
  const auto change = [&](std::int64_t address, const MemoryPiece& block) {
    builder.addMemoryChange(
        {.time = time, .address = address, .bytes = block.bytes, .counter = allocated, .stack = block.stack});
  };
  const auto sampleBoth = [&] {
    builder.addSample(allocated, {time, state.allocatedBytes()});
    builder.addSample(reserved, {time, state.reservedBytes()});
  };
  for (const auto& [address, block] : state.blocks()) change(address, block);
  sampleBoth();
  std::ptrdiff_t errorsLeft =
      std::ranges::count(records.history, AllocatorAction::OutOfMemory, &AllocatorEntry::action);
  for (const AllocatorEntry& entry : records.history) {
    job.throwIfCanceled();
    // Entries of one microsecond keep their order by lying a nanosecond apart.
    time = std::max(entry.time.value_or(time + kMicrosecond), time + Duration{1});
    state.apply(entry);
    if (entry.action == AllocatorAction::OutOfMemory) {
      addOutOfMemory(builder, gpu, time, entry,
                     --errorsLeft < kMostMeasured ? std::optional(state.cache()) : std::nullopt);
    } else if (entry.action == AllocatorAction::Allocate || entry.action == AllocatorAction::Free) {
      change(entry.address, entry.action == AllocatorAction::Allocate ? entry.piece : MemoryPiece());
      builder.addSample(allocated, {time, state.allocatedBytes()});
    } else {
      builder.addSample(reserved, {time, state.reservedBytes()});
    }
  }
  time = time + kMicrosecond;
  sampleBoth();
}

std::string readWholePickle(TraceFile& file) {
  constexpr std::size_t kPieceBytes = std::size_t{4} << 20;
  ByteSource source(file.path());
  std::string bytes;
  for (std::size_t wanted = 0; bytes.size() == wanted; wanted += kPieceBytes) {
    file.job().throwIfCanceled();
    source.read(bytes, kPieceBytes);
  }
  return bytes;
}

std::map<std::int64_t, DeviceRecords> readDevices(TraceFile& file, TraceBuilder& builder) {
  // Data sets and checkpoints are pickles too, and too large to read just to refuse them.
  if (!containsAny(file.head(), {"segments", "segment_type", "device_traces"}))
    throw NotATrace("It is a Python pickle, but not a memory snapshot of PyTorch's.",
                    "Write one with torch.cuda.memory._dump_snapshot().");
  file.beginReading();
  const std::string bytes = readWholePickle(file);
  return readSnapshotRecords(Pickle(bytes, file.job()), builder, file.job());
}

void readSnapshot(TraceFile& file, TraceBuilder& builder) {
  const std::map<std::int64_t, DeviceRecords> devices = readDevices(file, builder);
  if (devices.empty())
    throw NotATrace("It is a memory snapshot with no segments and no history.",
                    "Write it in the process that uses the GPU, after torch.cuda.memory._record_memory_history().");
  std::optional<Time> first;
  for (const auto& [ordinal, records] : devices) {
    const std::optional<Time> time = records.history.empty() ? std::nullopt : records.history.front().time;
    if (time && (!first || *time < *first)) first = time;
  }
  if (first) builder.setWallClock(0);
  builder.report(Problem::MemorySnapshot);
  const Time start = first ? *first - kMicrosecond : Time{};
  for (const auto& [ordinal, records] : devices)
    replayDevice(builder, builder.rows().gpu(ordinal), records, start, file.job());
}

}  // namespace

Importer snapshotImporter() {
  return {.format = {"snapshot"},
          .endings = {".pickle"},
          .recognizes = [](TraceFile& file) { return !file.isGzip() && Pickle::isStart(file.head()); },
          .read = readSnapshot};
}

}  // namespace warpline
