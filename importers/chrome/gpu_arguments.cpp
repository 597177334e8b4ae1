#include "importers/chrome/gpu_arguments.h"

#include <algorithm>
#include <array>

#include "timeline/base/number_parsing.h"
#include "timeline/base/text.h"

namespace warpline {
namespace {

constexpr std::string_view kDigits = "0123456789";

/// Figures that follow from the others. The file's occupancy is 0 above 48 KiB of shared memory, so it is never used.
constexpr auto kDerivedKeys = std::to_array<std::string_view>(
    {"queued", "blocks per SM", "warps per SM", "est. achieved occupancy %", "occupancy", "memory bandwidth (GB/s)",
     "theoretical_occupancy_pct", "occupancy_min_grid_size", "occupancy_suggested_block_size", "cuda_sync_kind"});

struct ExportedField {
  std::string_view key;
  std::int32_t Launch::*value;
};

/// What Warpline's own exports add to PyTorch's arguments.
constexpr auto kExportedFields = std::to_array<ExportedField>({{"dynamic shared memory", &Launch::dynamicSharedBytes},
                                                               {"shared memory carve-out", &Launch::carveOutBytes},
                                                               {"max active clusters", &Launch::maxActiveClusters},
                                                               {"green context SMs", &Launch::partitionSms}});

struct LaunchAxis {
  std::string_view key;
  Dim3 Launch::*size;
  std::int32_t Dim3::*length;
};

/// ONNX Runtime gives each by itself.
constexpr auto kLaunchAxes = std::to_array<LaunchAxis>({{"grid_x", &Launch::grid, &Dim3::x},
                                                        {"grid_y", &Launch::grid, &Dim3::y},
                                                        {"grid_z", &Launch::grid, &Dim3::z},
                                                        {"block_x", &Launch::block, &Dim3::x},
                                                        {"block_y", &Launch::block, &Dim3::y},
                                                        {"block_z", &Launch::block, &Dim3::z}});

std::int32_t smallNumberIn(std::string_view text) {
  const std::int64_t number = numberIn(text);
  return number <= std::numeric_limits<std::int32_t>::max() ? static_cast<std::int32_t>(number) : kUnknown;
}

/// "[8, 1, 1]" or "8,1,1".
Dim3 dim3In(std::string_view text) {
  std::array<std::int32_t, 3> sizes{0, 1, 1};
  for (std::int32_t& size : sizes) {
    if (text.empty()) break;
    const std::size_t comma = std::min(text.find(','), text.size() - 1);
    size = std::max(smallNumberIn(text.substr(0, comma + 1)), 0);
    text.remove_prefix(comma + 1);
  }
  return {sizes[0], sizes[1], sizes[2]};
}

/// "Memcpy HtoD (Pageable -> Device)" and "Memset (Device)".
void readMemoryKinds(std::string_view name, Transfer& transfer) {
  const std::size_t open = name.find('(');
  if (open == std::string_view::npos || !name.ends_with(')')) return;
  std::string_view kinds = name.substr(open + 1, name.size() - open - 2);
  if (const std::size_t arrow = kinds.find("->"); arrow != std::string_view::npos) {
    transfer.source = memoryKindIn(kinds.substr(0, arrow));
    kinds.remove_prefix(arrow + 2);
  }
  transfer.target = memoryKindIn(kinds);
}

/// XLA's "regs:32 static_shared:0 dynamic_shared:0 grid:8,1,1 block:128,1,1" and its like for copies and fills.
void readXlaDetails(std::string_view text, GpuPart& part) {
  part.isDeviceInProcess = true;
  std::int32_t staticBytes = kUnknown;
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find_first_of(" \n"));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
    const std::string_view key = word.substr(0, word.find(':'));
    const std::string_view value = word.substr(std::min(key.size() + 1, word.size()));
    if (key == "regs") part.launch.registers = smallNumberIn(value);
    if (key == "static_shared" || key == "group_mem") staticBytes = smallNumberIn(value);
    if (key == "dynamic_shared") part.launch.dynamicSharedBytes = smallNumberIn(value);
    if (key == "grid") part.launch.grid = dim3In(value);
    if (key == "block") part.launch.block = dim3In(value);
    if (key == "size" || key == "num_bytes") part.transfer.bytes = numberIn(value);
    if (key == "kind_src") part.transfer.source = memoryKindIn(value);
    if (key == "kind_dst" || key == "kind") part.transfer.target = memoryKindIn(value);
  }
  part.launch.sharedBytes = totalSharedBytes(staticBytes, part.launch.dynamicSharedBytes);
}

// Returns whether the argument is one of those that describe a copy.
bool readCopyArgument(std::string_view key, std::string_view value, GpuPart& part) {
  if (key == "kind" || key == "copy kind") {
    if (part.copyKind == CopyKind::Unknown) part.copyKind = copyKindIn(value);
  } else if ((key == "src kind" || key == "dst kind") && memoryKindIn(value) != MemoryKind::Unknown) {
    (key == "src kind" ? part.transfer.source : part.transfer.target) = memoryKindIn(value);
  } else if (key == "bytes") {
    part.transfer.bytes = numberIn(value);
  } else if (key == "fromDevice" || key == "toDevice") {
    (key == "fromDevice" ? part.transfer.sourceGpu : part.transfer.targetGpu) =
        static_cast<std::int16_t>(smallNumberIn(value));
  } else {
    return false;
  }
  return true;
}

}  // namespace

std::int64_t numberIn(std::string_view text) {
  if (const std::optional<std::int64_t> number = parseScaled(text, 0)) return std::max<std::int64_t>(*number, kUnknown);
  const std::size_t start = text.find_first_of(kDigits);
  if (start == std::string_view::npos || (start > 0 && text[start - 1] == '-')) return kUnknown;
  const std::string_view number = text.substr(start, text.find_first_not_of("0123456789.eE+", start) - start);
  return parseScaled(number, 0).value_or(
      parseScaled(number.substr(0, number.find_first_not_of(kDigits)), 0).value_or(kUnknown));
}

GpuPart gpuPartOf(const JsonEvent& json, EventClass eventClass) {
  GpuPart part{.device = numberIn(json.pid), .stream = numberIn(json.tid)};
  // Since 2026, PyTorch draws the waits for a stream on a row of their own, whose id is this much above the stream's.
  constexpr std::int64_t kSyncRowOffset = 1'000'000;
  if (eventClass == EventClass::Wait && part.stream >= kSyncRowOffset && part.stream < 2 * kSyncRowOffset)
    part.wait.stream = part.stream - kSyncRowOffset;
  if (eventClass == EventClass::Copy) part.copyKind = copyKindIn(json.name);
  if (eventClass == EventClass::Copy || eventClass == EventClass::Fill) readMemoryKinds(json.name, part.transfer);
  return part;
}

bool readGpuArgument(const JsonArgument& argument, GpuPart& part) {
  const auto& [key, value, isString] = argument;
  if (key == "device" || key == "inDevice") {
    if (numberIn(value) != kUnknown) part.device = numberIn(value);
  } else if (key == "context" || key == "context_id" || key == "inContext") {
    part.context = numberIn(value);
  } else if (key == "stream") {
    if (!part.hasOriginalStream) part.stream = part.wait.stream = cuptiId(numberIn(value));
  } else if (key == "original_stream" && numberIn(value) != kUnknown) {
    part.stream = part.wait.stream = cuptiId(numberIn(value));
    part.hasOriginalStream = true;
  } else if (key == "registers per thread") {
    part.launch.registers = smallNumberIn(value);
  } else if (key == "shared memory") {
    part.launch.sharedBytes = smallNumberIn(value);
  } else if (key == "grid" || key == "block" || key == "cluster") {
    (key == "cluster" ? part.launch.cluster : key == "grid" ? part.launch.grid : part.launch.block) = dim3In(value);
  } else if (const auto field = std::ranges::find(kExportedFields, key, &ExportedField::key);
             field != kExportedFields.end()) {
    part.launch.*field->value = smallNumberIn(value);
  } else if (const auto axis = std::ranges::find(kLaunchAxes, key, &LaunchAxis::key); axis != kLaunchAxes.end()) {
    part.launch.*axis->size.*axis->length = std::max(smallNumberIn(value), 0);
  } else if (key == "wait_on_stream" || key == "wait_on_cuda_event_id") {
    (key == "wait_on_stream" ? part.wait.awaitedStream : part.wait.event) = cuptiId(numberIn(value));
  } else if (key == "wait_on_cuda_event_record_corr_id") {
    part.wait.record = cuptiId(numberIn(value));
    return false;
  } else if (key == "kernel_details" || key == "memcpy_details" || key == "memset_details" || key == "Memset_details") {
    readXlaDetails(value, part);
  } else {
    return readCopyArgument(key, value, part) || std::ranges::find(kDerivedKeys, key) != kDerivedKeys.end();
  }
  return true;
}

}  // namespace warpline
