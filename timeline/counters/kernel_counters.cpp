#include "timeline/counters/kernel_counters.h"

#include <algorithm>
#include <cmath>
#include <initializer_list>

#include "timeline/names/metric_names.h"

namespace warpline {
namespace {

using namespace metric;
using Figure = std::optional<double>;

constexpr double kSectorBytes = 32;

Figure either(Figure first, Figure second) { return first ? first : second; }

Figure ratioOf(Figure part, Figure whole, double scale = 1) {
  return part && whole && *whole > 0 ? Figure(scale * *part / *whole) : std::nullopt;
}

Figure productOf(Figure a, Figure b) { return a && b ? Figure(*a * *b) : std::nullopt; }

Figure sumOf(Figure a, Figure b) { return a && b ? Figure(*a + *b) : std::nullopt; }

/// `overall` is the busiest of all units, if that was measured. It may be one that is not among these.
std::optional<Throughput> busiestOf(std::initializer_list<std::pair<Figure, std::string_view>> units, Figure overall,
                                    std::string_view unnamed, bool isComplete) {
  constexpr double kSameUnitPoints = 3;
  std::optional<Throughput> busiest;
  for (const auto& [percent, unit] : units) {
    if (percent && (!busiest || *percent > busiest->percent)) busiest = {*percent, unit, isComplete};
  }
  if (!overall) return busiest;
  return Throughput{*overall, busiest && busiest->percent + kSameUnitPoints >= *overall ? busiest->unit : unnamed,
                    true};
}

std::optional<Throughput> computeOf(const Metrics& m) {
  // The integer pipe takes an instruction in every other cycle, so it is full when half of the issue slots are.
  constexpr double kMostIssuedWithoutIntegers = 40;
  const bool isComplete = m[kIssueSlots] && m[kTensorCores] && m[kDoublePipe] &&
                          (m[kIntegerPipe] || m[kIssueSlots] < kMostIssuedWithoutIntegers);
  return busiestOf({{m[kIssueSlots], "the instruction rate"},
                    {m[kTensorCores], "the tensor cores' peak"},
                    {m[kSpecialFunctions], "the special function units' peak"},
                    {m[kDoublePipe], "the FP64 peak"},
                    {m[kIntegerPipe], "the integer units' peak"},
                    {m[kLoadStorePipe], "the load and store units' peak"}},
                   m[kCompute], "the SMs' peak", isComplete);
}

std::optional<Throughput> memoryOf(const Metrics& m, const KernelCounters& c) {
  constexpr std::string_view kNearest = "L1 and shared memory bandwidth";
  return busiestOf({{c.dramPercent, "DRAM bandwidth"},
                    {m[kL2Sectors], kL2Bandwidth},
                    {m[kL2Requests], kL2Bandwidth},
                    {m[kL2], kL2Bandwidth},
                    {m[kL1Misses], "the bandwidth between L1 and L2"},
                    {c.l1Percent, kNearest}},
                   m[kMemory], "the memory system's peak", c.dramPercent && m[kL1Wavefronts] && m[kL2Sectors]);
}

/// `operation` is "ld" or "st".
std::optional<SectorUse> sectorUseOf(const Metrics& m, const std::string& operation, Figure used, Figure bytes,
                                     Figure instructions) {
  const std::string suffix = "_mem_global_op_" + operation;
  used = either(used, ratioOf(m["smsp__sass_average_data_bytes_per_sector" + suffix + ".ratio"], kSectorBytes, 100));
  if (!used) return std::nullopt;
  const Figure sectors =
      either(ratioOf(bytes, used, 100 / kSectorBytes), m["l1tex__t_sectors_pipe_lsu" + suffix + ".sum"]);
  // Where only the share was measured, loads and stores weigh the same.
  return SectorUse{*used, *used > 0 ? sectors.value_or(1) : 0,
                   ratioOf(sectors, either(instructions, m["l1tex__t_requests_pipe_lsu" + suffix + ".sum"]))};
}

/// On Turing the share itself takes two passes, so it is worked out from the bytes.
Figure dramPercentOf(const Metrics& m) {
  const Figure most = productOf(productOf(m[kPeakBytesPerCycle], m[kDramClock]), ratioOf(m[kDuration], 1e9));
  return either(either(m[kDram], m[kPlainDram]), ratioOf(m[kDramBytes], most, 100));
}

Figure localPercentOf(const Metrics& m) {
  const auto sectorsOf = [&](const std::string& memory) {
    return sumOf(m["l1tex__t_sectors_pipe_lsu_mem_" + memory + "_op_ld.sum"],
                 m["l1tex__t_sectors_pipe_lsu_mem_" + memory + "_op_st.sum"]);
  };
  const Figure local = either(m[kLocalSectors], sectorsOf("local"));
  return ratioOf(local, sumOf(local, either(m[kGlobalSectors], sectorsOf("global"))), 100);
}

std::vector<StallShare> stallsOf(const Metrics& m) {
  const Figure latency = m[kWarpLatency];
  std::vector<StallShare> stalls;
  for (const StallReason& reason : kStallReasons) {
    if (const Figure percent = ratioOf(m[stalledBy(reason.key)], latency, 100))
      stalls.push_back({reason.title, *percent});
  }
  if (stalls.empty()) return stalls;
  const bool areAll = stalls.size() + 1 >= kStallReasons.size();
  // An instruction takes one cycle to issue.
  stalls.push_back({"Issuing", 100 / latency.value_or(1)});
  double known = 0;
  for (const StallShare& stall : stalls) known += stall.percent;
  // They come from different launches, and so may add up to a little more.
  for (StallShare& stall : stalls) stall.percent *= 100 / std::max(known, 100.0);
  std::ranges::stable_sort(stalls, std::greater<>(), &StallShare::percent);
  if (known < 100) stalls.push_back({areAll ? "Other" : "Other, or not measured", 100 - known});
  return stalls;
}

std::optional<RooflinePoint> rooflineOf(const Metrics& m) {
  constexpr double kMostTensorPercent = 5;
  const Figure seconds = ratioOf(m[kDuration], 1e9);
  double flops = 0;
  for (const std::string_view instruction : kArithmetic) {
    const Figure count = either(m[executed(instruction)], productOf(m[executed(instruction) + ".per_cycle_elapsed"],
                                                                    productOf(m[kSmClock], seconds)));
    flops += count.value_or(0) * (instruction.ends_with("fma") ? 2 : 1);
  }
  const Figure intensity = ratioOf(flops, either(m[kDramBytes], productOf(m[kDramRate], seconds)));
  const Figure rate = ratioOf(flops, seconds);
  const double peakFlops = 2 * productOf(m[kPeakFmasPerCycle], m[kSmClock]).value_or(0);
  const double peakBytes = productOf(m[kPeakBytesPerCycle], m[kDramClock]).value_or(0);
  if (flops <= 0 || !intensity || !rate || peakFlops <= 0 || peakBytes <= 0 || m[kTensorCores] > kMostTensorPercent)
    return std::nullopt;
  return RooflinePoint{*intensity, *rate, peakFlops, peakBytes};
}

}  // namespace

void Metrics::add(std::string_view name, double value) {
  auto& [sum, count] = sums_[std::string(name)];
  sum += value;
  ++count;
}

std::optional<double> Metrics::operator[](std::string_view name) const {
  const auto found = sums_.find(name);
  if (found == sums_.end()) return std::nullopt;
  const double mean = found->second.first / found->second.second;
  return std::isfinite(mean) && mean >= 0 ? std::optional(mean) : std::nullopt;
}

std::optional<double> KernelCounters::usedBytesPercent() const {
  const SectorUse in = loads.value_or(SectorUse());
  const SectorUse out = stores.value_or(SectorUse());
  return ratioOf(in.percent * in.sectors + out.percent * out.sectors, in.sectors + out.sectors);
}

KernelCounters countersOf(const Metrics& metrics) {
  const Metrics& m = metrics;
  KernelCounters c{
      .nanoseconds = m[kDuration],
      .achievedOccupancy = m[kAchievedOccupancy],
      .theoreticalOccupancy = m[kTheoreticalOccupancy],
      .activeSmPercent = m[kActiveSms],
      .compute = computeOf(m),
      .issuePercent = m[kIssueSlots],
      .dramPercent = dramPercentOf(m),
      // Nsight Compute's figure for the L1 leaves idle SMs out.
      .l1Percent = either(m[kL1Wavefronts], m[kL1] && m[kMemory] ? std::min(m[kL1], m[kMemory]) : std::nullopt),
      .loadsPerDramByte = ratioOf(m[kLoadedBytes], sumOf(m[kDramBytes], 1)),
      .loads = sectorUseOf(m, "ld", m[kLoadedBytesUsed], m[kLoadedBytes], m[kLoads]),
      .stores = sectorUseOf(m, "st", m[kStoredBytesUsed], m[kStoredBytes], m[kStores]),
      .conflictPercent = ratioOf(m[kBankConflicts], either(m[kAllWavefronts], m[kSharedWavefronts]), 100),
      .activeThreads = either(m[kThreadsPerInstruction], ratioOf(m[kThreadInstructions], m[kInstructions])),
      .localPercent = localPercentOf(m),
      .stalls = stallsOf(m),
      .roofline = rooflineOf(m)};
  c.memory = memoryOf(m, c);
  return c;
}

}  // namespace warpline
