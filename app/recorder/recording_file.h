#pragma once

#include <map>
#include <unordered_map>

#include "app/recorder/export_schema.h"
#include "app/recorder/spool_converter.h"
#include "app/recorder/symbols.h"

namespace warpline {

/// A recording while it is written: its tables, and what its processes have in common.
class RecordingFile {
 public:
  RecordingFile(const spool::Plan& plan, const Path& trace);

  /// Counted from the start of the recording.
  [[nodiscard]] std::int64_t timeOf(std::int64_t sinceEpoch);
  [[nodiscard]] std::int64_t stringId(std::string_view text);
  /// Processes may know one GPU by different ordinals.
  [[nodiscard]] std::int64_t gpuId(const spool::Device& device, std::string_view name);
  /// 1 for the first process with a pid. One that it becomes by exec counts its ids anew, and so gets the next.
  [[nodiscard]] std::int64_t nextMachineFor(std::uint32_t pid);
  /// The columns of CUDA_CALLCHAINS after the id and the depth.
  using ChainFrame = std::array<SqlValue, 6>;
  [[nodiscard]] std::int64_t chainId(std::vector<ChainFrame> frames);
  [[nodiscard]] const ModuleSymbols& symbolsOf(std::string_view path, std::string_view buildId);
  void noteRank(std::int32_t rank);

  void note(std::string_view name, std::string_view value);
  void warn(const std::string& text, bool isLoss);
  void markIncomplete(const std::string& reason);
  void commit();

  DatabaseWriter database;
  const ExportSchema tables;
  Conversion result;

 private:
  std::int64_t origin_;
  std::int64_t latest_ = 0;
  std::unordered_map<std::string, std::int64_t> strings_;
  std::map<std::array<std::uint8_t, 16>, std::int64_t> gpus_;
  std::map<std::uint32_t, std::int64_t> pids_;
  std::vector<std::int32_t> ranks_;
  std::map<std::vector<ChainFrame>, std::int64_t> chains_;
  std::map<std::pair<std::string, std::string>, ModuleSymbols> symbols_;
};

}  // namespace warpline
