#include "importers/nsys/nsys_export.h"

#include "importers/nsys/export_numbers.h"
#include "timeline/base/number_parsing.h"

namespace warpline {
namespace {

/// The arrays' own comparison calls memcmp, which for every row is a tenth of an import.
template <std::size_t Size>
bool isSameKey(const std::array<std::int64_t, Size>& a, const std::array<std::int64_t, Size>& b) {
  std::int64_t differences = 0;
  for (std::size_t i = 0; i < Size; ++i) differences |= a[i] ^ b[i];
  return differences == 0;
}

std::int64_t pidOf(std::int64_t processKey) { return processKey == kUnknown ? kUnknown : processKey & kIdMask; }

}  // namespace

NsysExport::NsysExport(TableSource& source, TraceBuilder& target)
    : database(source),
      builder(target),
      strings(source, "StringIds", "id", target),
      chains(source, strings, CallChains::Use::Calls),
      names(target) {
  readSession();
  readGpus();
  readProcesses();
  readContexts();
}

void NsysExport::readSession() {
  bool isNormalized = false;
  Duration shift;
  for (const char* table : {"META_DATA_EXPORT", "EXPORT_META_DATA"}) {
    database.scan(table, "$name $value", [&](const SqlRow& row) {
      if (row.text(0) == "EXPORT_PARAM_TIME_NORMALIZE") isNormalized = row.text(1) == "true";
      if (row.text(0) == "EXPORT_PARAM_TIME_SHIFT") shift = parseDuration(row.text(1)).value_or(Duration{});
    });
  }
  Time sessionStart{shift.ns};
  database.scan("TARGET_INFO_SESSION_START_TIME", "utcEpochNs systemClockNs", [&](const SqlRow& row) {
    if (!kAllTime.contains({row[0]})) return;
    if (isNormalized) sessionStart = Time{row[0]} + shift;
    if (kAllTime.contains({row[1]}) && kAllTime.contains(sessionStart))
      systemClockOffset_ = sessionStart - Time{row[1]};
    builder.setWallClock((isNormalized ? 0 : row[0]) - shift.ns);
  });
  database.scan("ANALYSIS_DETAILS", "duration", [&](const SqlRow& row) {
    // Generous, since a capture that was delayed or cut starts later than time 0.
    constexpr Duration kLongestSession = kSecond * 100'000'000;
    if (row[0] > 0 && row[0] < kLongestSession.ns && kAllTime.contains(sessionStart))
      latestTime_ = sessionStart + Duration{row[0]} * 2;
  });
  database.scan("TARGET_INFO_SYSTEM_ENV", "$name $value", [&](const SqlRow& row) {
    if (row.text(0) == "Hostname") builder.setHost(row.text(1));
  });
}

void NsysExport::readGpus() {
  database.scan("TARGET_INFO_CUDA_DEVICE", "pid cudaId gpuId", [&](const SqlRow& row) {
    if (row.has(2)) gpuOfProcess_[{row[0], row[1]}] = row[2];
  });
  struct Described {
    std::string name;
    std::int64_t ordinal = kUnknown;
    Gpu gpu;
  };
  std::map<std::int64_t, Described> gpus;
  const std::string columns = "id|deviceId $name cuDevice " + std::string(kGpuColumns);
  const bool isOld = database.has("TARGET_INFO_CUDA_GPU");
  database.scan(isOld ? "TARGET_INFO_CUDA_GPU" : "TARGET_INFO_GPU", columns, [&](const SqlRow& row) {
    Described& described = gpus[row.get(0, 0)];
    described = {std::string(row.text(1)), row.get(2, kUnknown), {}};
    describeGpu(described.gpu, row, 3);
    // Until 2020.4 the size is in MiB.
    if (isOld && row.small(13) > 0 && row.small(13) < 1 << 24) described.gpu.memoryBytes <<= 20;
  });
  // Windows lists a software renderer, with no SMs, under the ordinal of the real GPU.
  bool ordinalsAreSound = true;
  for (const auto& [id, described] : gpus) {
    if (described.gpu.smCount == 0) continue;
    if (described.ordinal < 0 || !gpuOfOrdinal_.emplace(described.ordinal, id).second) ordinalsAreSound = false;
  }
  if (!ordinalsAreSound) gpuOfOrdinal_.clear();
  for (const auto& [id, described] : gpus) {
    if (described.gpu.smCount == 0 && !gpuOfOrdinal_.empty()) continue;
    const RowId row = gpuRows_[id] =
        builder.rows().gpu(ordinalsAreSound && described.gpu.smCount > 0 ? described.ordinal : id);
    builder.setLabel(row, described.name);
    builder.rows().describe(row) = described.gpu;
    builder.rows().describe(row).row = row;
  }
}

void NsysExport::readProcesses() {
  database.scan("PROCESSES", "globalPid $name", [&](const SqlRow& row) {
    if (row.has(0)) builder.setLabel(process(processKey(row[0])), row.text(1));
  });
  database.scan("ThreadNames", "globalTid nameId", [&](const SqlRow& row) {
    if (row.has(0)) builder.setLabel(thread(row[0]), strings.find(row[1]));
  });
}

std::int64_t NsysExport::processKeyOf(const SqlRow& row) {
  // Early exports give the machine in the bits that it has in a globalPid.
  const std::int64_t machine =
      row.get(2, 1) > 0xFF ? row[2] >> 48 : (row.get(1, 0) & 0xFF) << 8 | (row.get(2, 1) & 0xFF);
  return machine << 24 | (row.get(0, 0) & kIdMask);
}

void NsysExport::readContexts() {
  const std::string place = "processId hwId vmId deviceId contextId ";
  const auto contextOf = [this](const SqlRow& row) { return context(processKeyOf(row), row.get(3, 0), row.get(4, 0)); };
  database.scan("TARGET_INFO_CUDA_NULL_STREAM", place, contextOf);
  database.scan("TARGET_INFO_CUDA_CONTEXT_INFO", place + "isGreenContext numMultiprocessors", [&](const SqlRow& row) {
    const RowId id = contextOf(row);
    if (row.get(5, 0) == 0) return;
    partitionSms_[{processKeyOf(row), row[4]}] = row.small(6);
    builder.setLabel(id, "green");
  });
  database.scan("TARGET_INFO_NVTX_CUDA_CONTEXT", place + "$name",
                [&](const SqlRow& row) { builder.setLabel(contextOf(row), row.text(5)); });
  database.scan("TARGET_INFO_NVTX_CUDA_STREAM", place + "$name streamId", [&](const SqlRow& row) {
    builder.setLabel(builder.rows().stream(contextOf(row), row.get(6, 0)), row.text(5));
  });
  database.scan("TARGET_INFO_NVTX_CUDA_DEVICE", place + "$name",
                [&](const SqlRow& row) { builder.setLabel(gpu(processKeyOf(row), row.get(3, 0)), row.text(5)); });
}

RowId NsysExport::process(std::int64_t key) { return builder.rows().process(key, pidOf(key)); }

RowId NsysExport::thread(std::int64_t globalTid) {
  return builder.rows().thread(process(processKey(globalTid)),
                               globalTid == SqlRow::kNull ? kUnknown : globalTid & kIdMask);
}

RowId NsysExport::threadTrack(std::int64_t globalTid, RowKind kind, NameId label) {
  const std::array<std::int64_t, 3> key{globalTid, indexOf(kind), indexOf(label)};
  if (lastTrack_.row == RowId::None || !isSameKey(lastTrack_.key, key))
    lastTrack_ = {key, builder.rows().track(thread(globalTid), kind, label)};
  return lastTrack_.row;
}

RowId NsysExport::gpuById(std::int64_t id) {
  const auto found = gpuRows_.find(id);
  return found == gpuRows_.end() ? builder.rows().gpu(id) : found->second;
}

RowId NsysExport::gpu(std::int64_t processKey, std::int64_t device) {
  if (const auto found = gpuOfProcess_.find({pidOf(processKey), device}); found != gpuOfProcess_.end())
    return gpuById(found->second);
  const auto found = gpuOfOrdinal_.find(device);
  return gpuById(found == gpuOfOrdinal_.end() ? device : found->second);
}

RowId NsysExport::context(std::int64_t processKey, std::int64_t device, std::int64_t id) {
  const RowId row = builder.rows().context(gpu(processKey, device), process(processKey), id);
  if (id > 0) contexts_.try_emplace({processKey, id}, row);
  return row;
}

RowId NsysExport::knownContext(std::int64_t processKey, std::int64_t device, std::int64_t id) {
  const auto found = contexts_.find({processKey, id});
  return found == contexts_.end() ? context(processKey, device, id) : found->second;
}

RowId NsysExport::stream(const SqlRow& row) {
  const std::array key{processKey(row[kGlobalPid]), row.get(kDevice, 0), row.get(kContext, kUnknown),
                       row.get(kStream, kUnknown)};
  if (lastStream_.row == RowId::None || !isSameKey(lastStream_.key, key))
    lastStream_ = {key, builder.rows().stream(context(key[0], key[1], key[2]), key[3])};
  return lastStream_.row;
}

std::int32_t NsysExport::partitionSms(std::int64_t processKey, std::int64_t context) const {
  const auto found = partitionSms_.find({processKey, context});
  return found == partitionSms_.end() ? 0 : found->second;
}

}  // namespace warpline
