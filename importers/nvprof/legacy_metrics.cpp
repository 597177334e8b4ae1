#include "importers/nvprof/legacy_metrics.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "timeline/names/metric_names.h"
#include "timeline/store/packed_attributes.h"

namespace warpline {
namespace {

enum class LegacyUnit : std::uint8_t {
  Percent,
  /// From 0 to 1.
  Fraction,
  Count,
  /// A utilization in tenths of the peak, rounded up.
  Level,
};

struct LegacyMetric {
  std::string_view name;
  LegacyUnit unit;
  /// Null for one that only has a part in another.
  const char* modernName;
  /// Each family of chips has its own. The unused ones are 0.
  std::array<std::int64_t, 12> ids;
};

// The numbers are those that cuptiEnumMetrics() of CUDA 12.1 lists, from Kepler to Volta. Transactions are taken only
// from Volta, where each is one sector.
// clang-format off
constexpr auto kLegacyMetrics = std::to_array<LegacyMetric>({
    {"achieved_occupancy", LegacyUnit::Fraction, metric::kAchievedOccupancy,
     {1006, 1205, 1305, 2002, 0x1300076, 0x13000b4, 0x1400076}},
    {"sm_efficiency", LegacyUnit::Percent, metric::kActiveSms,
     {1004, 1203, 1303, 2001, 0x1300075, 0x13000b3, 0x1400075}},
    {"issue_slot_utilization", LegacyUnit::Percent, metric::kIssueSlots,
     {1122, 1233, 1333, 2010, 0x1300074, 0x13000b7, 0x1400074}},
    {"warp_execution_efficiency", LegacyUnit::Percent, nullptr, {1229, 1329, 2007, 0x1300003, 0x1400003}},
    {"gld_efficiency", LegacyUnit::Percent, metric::kLoadedBytesUsed, {1113, 1222, 1322, 2052, 0x130002f, 0x140002f}},
    {"gst_efficiency", LegacyUnit::Percent, metric::kStoredBytesUsed, {1114, 1223, 1323, 2053, 0x1300030, 0x1400030}},
    {"dram_utilization", LegacyUnit::Level, metric::kDram,
     {1166, 1284, 1384, 1512, 2072, 0x12b0008, 0x130003d, 0x1320005, 0x13b0008, 0x140003d}},
    {"l2_utilization", LegacyUnit::Level, metric::kL2Sectors,
     {1164, 1282, 1382, 1511, 2075, 0x124001c, 0x12b0007, 0x1300079, 0x13000ba, 0x13b0007, 0x1400079, 0x15b0007}},
    {"tex_utilization", LegacyUnit::Level, nullptr, {1165, 1283, 1383, 2074, 0x130007a, 0x13000b9, 0x140007a}},
    // Kepler calls this l1_shared_utilization.
    {"shared_utilization", LegacyUnit::Level, nullptr, {1163, 1281, 1381, 2085, 0x1300078, 0x13000bb, 0x1400078}},
    {"ldst_fu_utilization", LegacyUnit::Level, metric::kLoadStorePipe,
     {1168, 1286, 1386, 2057, 0x130007b, 0x13000bc, 0x140007b}},
    {"special_fu_utilization", LegacyUnit::Level, metric::kSpecialFunctions, {2059, 0x130007e, 0x13000be, 0x140007e}},
    {"double_precision_fu_utilization", LegacyUnit::Level, metric::kDoublePipe,
     {2058, 0x1300081, 0x13000c1, 0x1400081, 0x15b000a}},
    {"tensor_precision_fu_utilization", LegacyUnit::Level, metric::kTensorCores, {0x14000b4}},
    {"gld_transactions", LegacyUnit::Count, "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", {0x1400010}},
    {"gst_transactions", LegacyUnit::Count, "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum", {0x1400011}},
    {"local_load_transactions", LegacyUnit::Count, "l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum", {0x140000e}},
    {"local_store_transactions", LegacyUnit::Count, "l1tex__t_sectors_pipe_lsu_mem_local_op_st.sum", {0x140000f}},
    {"inst_executed_global_loads", LegacyUnit::Count, metric::kLoads, {0x140008c}},
    {"inst_executed_global_stores", LegacyUnit::Count, metric::kStores, {0x1400090}},
});
// clang-format on

double legacyValueOf(LegacyUnit unit, std::uint64_t bits) {
  if (unit == LegacyUnit::Count) return static_cast<double>(bits);
  // A level stands for the middle of its tenth. It fills only the first four bytes.
  if (unit == LegacyUnit::Level) return std::clamp(10.0 * static_cast<std::uint32_t>(bits) - 5, 0.0, 100.0);
  return std::bit_cast<double>(bits) * (unit == LegacyUnit::Fraction ? 100 : 1);
}

}  // namespace

void LegacyMetrics::add(std::int64_t id, std::string_view value) {
  std::uint64_t bits = 0;
  if (id <= 0 || value.size() != sizeof bits) return;
  std::memcpy(&bits, value.data(), sizeof bits);
  for (const LegacyMetric& known : kLegacyMetrics) {
    if (std::ranges::count(known.ids, id) > 0) values_[known.name] = legacyValueOf(known.unit, bits);
  }
}

std::string LegacyMetrics::pack(Duration duration, std::int32_t major) const {
  constexpr std::int32_t kVolta = 7;
  constexpr double kThreadsInWarp = 32;
  std::string packed;
  const auto append = [&packed](std::string_view name, double value) {
    if (std::isfinite(value)) appendAttribute(packed, {name, fmt::format("{}", value), Notation::Json});
  };
  append(metric::kDuration, static_cast<double>(duration.ns));
  for (const LegacyMetric& known : kLegacyMetrics) {
    if (known.modernName != nullptr && values_.contains(known.name)) append(known.modernName, values_.at(known.name));
  }
  if (values_.contains("warp_execution_efficiency"))
    append(metric::kThreadsPerInstruction, values_.at("warp_execution_efficiency") * kThreadsInWarp / 100);
  if (values_.contains("tex_utilization") && values_.contains("shared_utilization"))
    append(metric::kL1Wavefronts, std::max(values_.at("tex_utilization"), values_.at("shared_utilization")));
  // Older GPUs have no tensor cores that could be the limit.
  if (major > 0 && major < kVolta && values_.contains("issue_slot_utilization")) append(metric::kTensorCores, 0);
  return packed;
}

}  // namespace warpline
