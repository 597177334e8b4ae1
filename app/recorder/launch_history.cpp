#include "app/recorder/launch_history.h"

namespace warpline {
namespace {

/// A history's hash is its names as the digits of a number in this base, so that the oldest can be taken off again.
constexpr std::uint64_t kHistoryBase = 0x9E3779B97F4A7C15;

constexpr std::uint64_t powerOfBase(std::size_t exponent) {
  std::uint64_t power = 1;
  for (std::size_t i = 0; i < exponent; ++i) power *= kHistoryBase;
  return power;
}

}  // namespace

void LaunchHistory::noteKernel(std::uint32_t correlation, std::uint32_t name) {
  // The launches of a run that is longer than this keep only the stacks that were taken.
  constexpr std::uint32_t kMostCalls = 1U << 28;
  if (correlation >= kMostCalls) return;
  if (correlation >= kernels_.size()) kernels_.resize(correlation + 1);
  kernels_[correlation] = name + 1;
}

std::optional<LaunchHistory::Hashes> LaunchHistory::advance(std::map<std::uint32_t, Thread>& threads,
                                                            const spool::Call& call) const {
  static constexpr Hashes kPowers{powerOfBase(kLengths[0]), powerOfBase(kLengths[1]), powerOfBase(kLengths[2])};
  const std::uint32_t name = call.correlation < kernels_.size() ? kernels_[call.correlation] : 0;
  if (name == 0 || call.caller == spool::Caller::Overhead) return std::nullopt;
  Thread& thread = threads[call.thread];
  const std::size_t ring = thread.names.size();
  for (std::size_t i = 0; i < kLengths.size(); ++i) {
    const std::uint32_t oldest = thread.names.at((thread.count + ring - kLengths.at(i)) % ring);
    thread.hashes.at(i) = thread.hashes.at(i) * kHistoryBase + name - oldest * kPowers.at(i);
  }
  thread.names.at(thread.count++ % ring) = name;
  return thread.hashes;
}

void LaunchHistory::learn(const spool::Call& call, std::optional<spool::Stacks> taken) {
  const std::optional<Hashes> hashes = advance(learning_, call);
  if (!hashes || !taken) return;
  for (std::size_t i = 0; i < kLengths.size(); ++i) {
    std::optional<spool::Stacks>& known = stacks_.at(i).try_emplace(hashes->at(i), taken).first->second;
    if (known != taken) known.reset();
  }
}

std::optional<spool::Stacks> LaunchHistory::recall(const spool::Call& call) {
  const std::optional<Hashes> hashes = advance(recalling_, call);
  if (!hashes) return std::nullopt;
  for (std::size_t i = 0; i < kLengths.size(); ++i) {
    if (const auto known = stacks_.at(i).find(hashes->at(i)); known != stacks_.at(i).end()) return known->second;
  }
  return std::nullopt;
}

}  // namespace warpline
