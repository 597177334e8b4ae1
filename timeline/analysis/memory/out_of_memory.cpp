#include "timeline/analysis/memory/out_of_memory.h"

#include <fmt/format.h>

#include "timeline/analysis/memory/block_lines.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

std::optional<OutOfMemory> outOfMemoryAt(const Trace& trace, EventId mark) {
  OutOfMemory error{.gpu = trace.row(trace.rowOf(mark)).parent, .time = trace.event(mark).start};
  bool isMeasured = false;
  for (const Attribute& attribute : trace.attributes().of(mark)) {
    const std::string_view key = trace.keyName(attribute.key);
    const auto bytes = static_cast<double>(attribute.integer);
    if (key == kCallStackKey) error.frame = allocatingFrameOf(parseStack(attribute.text));
    if (key == kRequestedBytesKey) error.requested = bytes;
    if (key == kDeviceFreeBytesKey) error.deviceFree = bytes;
    if (key == kLargestCachedBytesKey) error.largestCached = bytes;
    if (key == kCachedBytesKey) error.cached = bytes;
    isMeasured = isMeasured || key == kCachedBytesKey;
  }
  return isMeasured ? std::optional(error) : std::nullopt;
}

/// The GPU had room, even for a segment that is rounded up, so the allocator was not allowed to take it.
bool isOverLimit(const OutOfMemory& error) {
  constexpr double kRounding = 64 << 20;
  return error.deviceFree >= error.requested + kRounding;
}

/// Whether the request would have fitted if the free memory had been in one piece.
bool wouldHaveFitted(const OutOfMemory& error) {
  if (error.cached >= error.requested) return true;
  // What the GPU had left counts only where the allocator could have used it together with the cache.
  return error.deviceFree < error.requested && error.cached + error.deviceFree >= error.requested;
}

}  // namespace

std::optional<OutOfMemory> lastOutOfMemory(const Trace& trace, TimeRange during, RowId gpu) {
  std::optional<OutOfMemory> last;
  for (const Lane lane : trace.storedLanes()) {
    const Row& row = trace.row(lane.row());
    if (row.kind != RowKind::Marks || trace.row(row.parent).kind != RowKind::Gpu) continue;
    const IndexRange marks = lane.startingIn(during);
    if (marks.first == marks.last || (gpu != RowId::None && row.parent != gpu)) continue;
    const std::optional<OutOfMemory> error = outOfMemoryAt(trace, lane.eventAt(marks.last - 1));
    if (error && (!last || error->time > last->time)) last = error;
  }
  return last;
}

std::string describeOutOfMemory(const OutOfMemory& error, double workingBytes) {
  // A full GPU always has some scraps in the cache, and the request that fails may well be smaller than their sum.
  constexpr double kUsualWaste = 0.05;
  const std::string lead =
      error.frame.line > 0 ? "Out of memory at " + error.frame.place() : "Out of memory outside Python code";
  const std::string requested = formatBytes(error.requested);
  const std::string cached = formatBytes(error.cached);
  const std::string onGpu = formatBytes(error.deviceFree);
  const std::string limit =
      isOverLimit(error)
          ? fmt::format(" The GPU had {} free, so a limit such as set_per_process_memory_fraction applies.", onGpu)
          : "";
  const std::string beside = isOverLimit(error) ? "" : fmt::format(" and {} on the GPU", onGpu);
  const bool hasOnlyScraps = error.cached < kUsualWaste * (error.cached + workingBytes);
  if (hasOnlyScraps || !wouldHaveFitted(error))
    return fmt::format("{} because of size: {} was asked for, with only {} free in {}PyTorch's cache{}.{}", lead,
                       requested, cached, error.cached >= error.requested ? "scattered blocks of " : "", beside, limit);
  if (error.largestCached >= error.requested)
    return fmt::format(
        "{}: {} was asked for. PyTorch's cache had a free block of {} that it could not use, such as one of another "
        "stream or pool.{}",
        lead, requested, formatBytes(error.largestCached), limit);
  return fmt::format(
      "{} because of fragmentation: {} was asked for and {} was free in PyTorch's cache{}, but the largest free block "
      "was {}.{} Try PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True.",
      lead, requested, cached, beside, formatBytes(error.largestCached), limit);
}

}  // namespace warpline
