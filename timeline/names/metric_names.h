#pragma once

#include <array>
#include <string>
#include <string_view>

namespace warpline::metric {

// The hardware metrics that the recorder asks for and that verdicts go by, as CUPTI and Nsight Compute name them.
// Shares of the elapsed time count idle SMs too, which those of the active time leave out.

inline constexpr const char* kDuration = "gpu__time_duration.sum";
inline constexpr const char* kAchievedOccupancy = "sm__warps_active.avg.pct_of_peak_sustained_active";
inline constexpr const char* kActiveSms = "sm__cycles_active.avg.pct_of_peak_sustained_elapsed";

/// Each is its busiest unit, and takes five to eight passes.
inline constexpr const char* kCompute = "sm__throughput.avg.pct_of_peak_sustained_elapsed";
inline constexpr const char* kMemory = "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed";

inline constexpr const char* kIssueSlots = "smsp__issue_active.avg.pct_of_peak_sustained_elapsed";
inline constexpr const char* kTensorCores = "sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed";
inline constexpr const char* kSpecialFunctions = "sm__inst_executed_pipe_xu.avg.pct_of_peak_sustained_elapsed";
inline constexpr const char* kDoublePipe = "sm__inst_executed_pipe_fp64.avg.pct_of_peak_sustained_elapsed";
inline constexpr const char* kIntegerPipe = "sm__inst_executed_pipe_alu.avg.pct_of_peak_sustained_elapsed";
inline constexpr const char* kLoadStorePipe = "sm__inst_executed_pipe_lsu.avg.pct_of_peak_sustained_elapsed";

inline constexpr const char* kDram = "gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed";
inline constexpr const char* kDramBytes = "dram__bytes.sum";
inline constexpr const char* kL2Sectors = "lts__t_sectors.avg.pct_of_peak_sustained_elapsed";
inline constexpr const char* kL2Requests = "lts__t_tag_requests.avg.pct_of_peak_sustained_elapsed";
inline constexpr const char* kL1Wavefronts = "l1tex__data_pipe_lsu_wavefronts.avg.pct_of_peak_sustained_elapsed";
inline constexpr const char* kL1Misses = "l1tex__m_l1tex2xbar_req_cycles_active.avg.pct_of_peak_sustained_elapsed";
inline constexpr const char* kBankConflicts = "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum";
inline constexpr const char* kAllWavefronts = "l1tex__data_pipe_lsu_wavefronts.sum";

/// For the roofs of the roofline.
inline constexpr const char* kPeakBytesPerCycle = "dram__bytes.sum.peak_sustained";
inline constexpr const char* kDramClock = "dram__cycles_elapsed.avg.per_second";
inline constexpr const char* kPeakFmasPerCycle = "sm__sass_thread_inst_executed_op_ffma_pred_on.sum.peak_sustained";
inline constexpr const char* kSmClock = "sm__cycles_elapsed.avg.per_second";

// These are counted by a patched kernel, and so share no pass with those above.
inline constexpr const char* kLoadedBytesUsed = "smsp__sass_average_data_bytes_per_sector_mem_global_op_ld.pct";
inline constexpr const char* kStoredBytesUsed = "smsp__sass_average_data_bytes_per_sector_mem_global_op_st.pct";
inline constexpr const char* kLoadedBytes = "smsp__sass_data_bytes_mem_global_op_ld.sum";
inline constexpr const char* kStoredBytes = "smsp__sass_data_bytes_mem_global_op_st.sum";
inline constexpr const char* kLoads = "smsp__sass_inst_executed_op_global_ld.sum";
inline constexpr const char* kStores = "smsp__sass_inst_executed_op_global_st.sum";
inline constexpr const char* kLocalSectors = "smsp__sass_sectors_mem_local.sum";
inline constexpr const char* kGlobalSectors = "smsp__sass_sectors_mem_global.sum";
inline constexpr const char* kInstructions = "smsp__sass_inst_executed.sum";
inline constexpr const char* kThreadInstructions = "smsp__sass_thread_inst_executed.sum";

/// An FMA is two operations. The instructions are single precision, and then double.
inline constexpr std::array<std::string_view, 6> kArithmetic{"fadd", "fmul", "ffma", "dadd", "dmul", "dfma"};

[[nodiscard]] inline std::string executed(std::string_view instruction) {
  return "smsp__sass_thread_inst_executed_op_" + std::string(instruction) + "_pred_on.sum";
}

// Nsight Compute has these beside those above, or in their place.

inline constexpr const char* kTheoreticalOccupancy = "sm__maximum_warps_per_active_cycle_pct";
inline constexpr const char* kPlainDram = "dram__throughput.avg.pct_of_peak_sustained_elapsed";
inline constexpr const char* kDramRate = "dram__bytes.sum.per_second";
inline constexpr const char* kL1 = "l1tex__throughput.avg.pct_of_peak_sustained_active";
inline constexpr const char* kL2 = "lts__throughput.avg.pct_of_peak_sustained_elapsed";
inline constexpr const char* kThreadsPerInstruction = "smsp__thread_inst_executed_per_inst_executed.ratio";
inline constexpr const char* kSharedWavefronts = "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum";

/// The cycles that a warp takes for an instruction, of which each stall reason has a part.
inline constexpr const char* kWarpLatency = "smsp__average_warp_latency_per_inst_issued.ratio";

struct StallReason {
  std::string_view key;
  std::string_view title;
};

/// The commonest first.
inline constexpr auto kStallReasons = std::to_array<StallReason>({
    {"long_scoreboard", "Global or local memory"},
    {"short_scoreboard", "Shared memory result"},
    {"mio_throttle", "Shared memory queue full"},
    {"barrier", "Barrier"},
    {"wait", "Fixed latency"},
    {"not_selected", "Ready, not selected"},
    {"math_pipe_throttle", "Math pipe busy"},
    {"lg_throttle", "Load queue full"},
    {"gmma", "Tensor core result"},
});

[[nodiscard]] inline std::string stalledBy(std::string_view reason) {
  return "smsp__average_warps_issue_stalled_" + std::string(reason) + "_per_issue_active.ratio";
}

}  // namespace warpline::metric
