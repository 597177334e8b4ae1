#include "app/recorder/recording_file.h"

#include <fmt/core.h>

#include <algorithm>

#include "importers/nsys/export_numbers.h"
#include "timeline/base/text.h"

namespace warpline {
namespace {

constexpr std::int64_t kFirstMachine = std::int64_t{1} << 48;

}  // namespace

RecordingFile::RecordingFile(const spool::Plan& plan, const Path& trace)
    : database(trace), tables(database), result{trace}, origin_(plan.settings.origin) {
  note("format_version", std::to_string(kRecordingVersion));
  database.insert(tables.session, {origin_});
  if (plan.launchCost > 0) note("launch_cost_ns", std::to_string(plan.launchCost));
  database.insert(tables.environment, {kFirstMachine, "Hostname", plan.host});
}

std::int64_t RecordingFile::timeOf(std::int64_t sinceEpoch) {
  const auto time =
      static_cast<std::int64_t>(static_cast<std::uint64_t>(sinceEpoch) - static_cast<std::uint64_t>(origin_));
  latest_ = std::max(latest_, time);
  return time;
}

std::int64_t RecordingFile::stringId(std::string_view text) {
  const auto [entry, isNew] = strings_.try_emplace(toValidUtf8(text), strings_.size() + 1);
  if (isNew) database.insert(tables.strings, {entry->second, entry->first});
  return entry->second;
}

std::int64_t RecordingFile::gpuId(const spool::Device& d, std::string_view name) {
  const auto [entry, isNew] = gpus_.try_emplace(d.uuid, gpus_.size());
  if (!isNew) return entry->second;
  std::string uuid;
  for (std::size_t i = 0; i < d.uuid.size(); ++i)
    uuid += fmt::format("{}{:02x}", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", d.uuid.at(i));
  database.insert(tables.gpus,
                  {kFirstMachine, entry->second, name, uuid, d.id, static_cast<std::int64_t>(d.memoryBytes), d.major,
                   d.minor, d.sms, d.warpSize, d.warpsPerSm, d.blocksPerSm, d.registersPerSm, d.registersPerBlock,
                   d.sharedPerSm, d.sharedPerBlock, d.threadsPerBlock});
  return entry->second;
}

std::int64_t RecordingFile::nextMachineFor(std::uint32_t pid) { return pids_[pid]++ % 0xFF + 1; }

std::int64_t RecordingFile::chainId(std::vector<ChainFrame> frames) {
  const auto [entry, isNew] = chains_.try_emplace(std::move(frames), chains_.size() + 1);
  for (std::int64_t depth = 0; isNew && depth < std::ssize(entry->first); ++depth) {
    const ChainFrame& f = entry->first[depth];
    database.insert(tables.callChains, {entry->second, depth, f[0], f[1], f[2], f[3], f[4], f[5]});
  }
  return entry->second;
}

const ModuleSymbols& RecordingFile::symbolsOf(std::string_view path, std::string_view buildId) {
  const std::pair<std::string, std::string> key(path, buildId);
  return symbols_.try_emplace(key, key.first, key.second).first->second;
}

void RecordingFile::noteRank(std::int32_t rank) {
  if (std::ranges::count(ranks_, rank) == 0) ranks_.push_back(rank);
}

void RecordingFile::note(std::string_view name, std::string_view value) {
  database.insert(tables.recording, {name, value});
}

void RecordingFile::warn(const std::string& text, bool isLoss) {
  if (std::ranges::count(result.warnings, text) > 0) return;
  result.warnings.push_back(text);
  database.insert(tables.diagnostics, {0, 1, 1, isLoss ? kErrorSeverity : kWarningSeverity, text, {}});
}

void RecordingFile::markIncomplete(const std::string& reason) {
  if (std::ranges::count(result.breaks, reason) > 0) return;
  result.breaks.push_back(reason);
  note("incomplete_because", reason);
}

void RecordingFile::commit() {
  note("complete", result.breaks.empty() ? "1" : "0");
  if (ranks_.size() == 1 && ranks_[0] >= 0) note("rank", std::to_string(ranks_[0]));
  database.insert(tables.details, {kFirstMachine, latest_, 0, latest_});
  database.commit();
}

}  // namespace warpline
