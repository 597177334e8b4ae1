#include "importers/chrome/trace_members.h"

#include <nlohmann/json.hpp>

#include <cstdlib>

#include "importers/chrome/gpu_arguments.h"
#include "importers/chrome/json_repair.h"
#include "timeline/base/text.h"

namespace warpline {
namespace {

using Json = nlohmann::json;

constexpr std::int32_t kNvidiaWarpSize = 32;

std::string textOf(const Json& value) { return value.is_string() ? value.get<std::string>() : value.dump(); }

std::int64_t numberOf(const Json& object, const char* key) {
  return object.contains(key) ? numberIn(textOf(object[key])) : kUnknown;
}

void readGpu(const Json& properties, std::int64_t position, TraceBuilder& builder) {
  const std::int64_t id = numberOf(properties, "id");
  const RowId row = builder.rows().gpu(id == kUnknown ? position : id);
  const std::string name = properties.contains("name") ? textOf(properties["name"]) : "";
  builder.setLabel(row, name);
  const auto limit = [&](const char* key) {
    return static_cast<std::int32_t>(
        std::clamp<std::int64_t>(numberOf(properties, key), 0, std::numeric_limits<std::int32_t>::max()));
  };
  Gpu& gpu = builder.rows().describe(row);
  gpu.memoryBytes = std::max<std::int64_t>(numberOf(properties, "totalGlobalMem"), 0);
  gpu.major = limit("computeMajor");
  gpu.minor = limit("computeMinor");
  gpu.smCount = limit("numSms");
  gpu.warpSize = limit("warpSize");
  gpu.warpsPerSm = limit("maxThreadsPerMultiprocessor") / kNvidiaWarpSize;
  gpu.registersPerSm = limit("regsPerMultiprocessor");
  gpu.registersPerBlock = limit("regsPerBlock");
  gpu.sharedPerSm = limit("sharedMemPerMultiprocessor");
  gpu.sharedPerBlockOptIn = limit("sharedMemPerBlockOptin");
  gpu.isForeign =
      (gpu.warpSize != 0 && gpu.warpSize != kNvidiaWarpSize) || contains(name, "AMD") || contains(name, "Radeon") ? 1
                                                                                                                  : 0;
}

}  // namespace

void readTraceMembers(const std::map<std::string, std::string>& members, bool isRocm, TraceBuilder& builder) {
  const auto member = [&](const std::string& key) {
    std::string valid;
    if (const auto found = members.find(key); found != members.end())
      repairJson(found->second + ",", valid, JsonNumbers::Quoted);
    return Json::parse(valid, nullptr, false);
  };
  if (const Json gpus = member("deviceProperties"); gpus.is_array()) {
    std::int64_t position = 0;
    for (const Json& properties : gpus) readGpu(properties, position++, builder);
  }
  if (const std::int64_t rank = numberOf(member("distributedInfo"), "rank");
      rank <= std::numeric_limits<std::int32_t>::max()) {
    builder.setRank(static_cast<std::int32_t>(rank));
  }
  builder.setWorldSize(numberOf(member("distributedInfo"), "world_size"));
  if (const Json host = member("host_name"); host.is_string()) builder.setHost(textOf(host));
  if (const Json base = member("baseTimeNanoseconds"); base.is_string() && numberIn(textOf(base)) > 0)
    builder.setWallClock(numberIn(textOf(base)));

  // Warpline's exports say which of their times was 0, and which trace they are of.
  if (const Json source = member("warplineSourceId"); source.is_string() || members.contains("timeOriginNanoseconds"))
    builder.markAsExport(source.is_string() ? std::strtoull(textOf(source).c_str(), nullptr, 16) : 0);
  if (const Json origin = member("timeOriginNanoseconds");
      origin.is_string() && numberIn(textOf(origin)) >= 0 && numberIn(textOf(origin)) <= kSecond.ns)
    builder.setOrigin({numberIn(textOf(origin))});
  if (!isRocm && !members.contains("roctracer_version") && !members.contains("hip_runtime_version")) return;
  RowTree& rows = builder.rows();
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[idAt<RowId>(i)].kind == RowKind::Gpu) rows.describe(idAt<RowId>(i)).isForeign = 1;
  }
}

}  // namespace warpline
