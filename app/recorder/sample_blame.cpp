#include "app/recorder/sample_blame.h"

#include <algorithm>
#include <set>

namespace warpline {
namespace {

struct Blame {
  std::size_t waiting = 0;
  std::size_t cause = 0;
  std::string_view reason;
  double count = 0;
};

/// The instructions that have set a scoreboard which `waiter` waits for, since anything last waited for that.
std::set<std::size_t> producersOf(std::span<const Instruction> code, std::size_t waiter, bool isForMemory) {
  constexpr std::size_t kMostVisited = 2000;
  std::set<std::size_t> producers;
  for (unsigned scoreboard = 1; scoreboard <= code[waiter].awaits; scoreboard *= 2) {
    if ((code[waiter].awaits & scoreboard) == 0) continue;
    std::set<std::size_t> visited;
    std::vector<std::uint32_t> open = code[waiter].predecessors;
    while (!open.empty() && visited.size() < kMostVisited) {
      const std::size_t at = open.back();
      open.pop_back();
      if (!visited.insert(at).second) continue;
      if ((code[at].sets & scoreboard) != 0 && code[at].isOfMemory == isForMemory) producers.insert(at);
      if ((code[at].awaits & scoreboard) == 0)
        open.insert(open.end(), code[at].predecessors.begin(), code[at].predecessors.end());
    }
  }
  return producers;
}

/// A warp that has ended waits for its writes to leave.
std::set<std::size_t> writesBefore(std::span<const Instruction> code, std::size_t waiter) {
  std::set<std::size_t> writes;
  for (std::size_t i = 0; i < waiter; ++i) {
    if (code[i].writes) writes.insert(i);
  }
  return writes;
}

/// All samples but those at barriers, in the order of the waiting instructions.
std::vector<Blame> blameResults(std::span<const Instruction> code, const InstructionCounts& counts) {
  std::vector<Blame> blames;
  for (const auto& [key, count] : counts) {
    const auto [waiter, reason] = key;
    if (reason == "barrier") continue;
    std::set<std::size_t> causes;
    if (reason.ends_with("_scoreboard")) causes = producersOf(code, waiter, reason == "long_scoreboard");
    if (reason == "drain") causes = writesBefore(code, waiter);
    if (causes.empty()) causes = {waiter};
    for (const std::size_t cause : causes)
      blames.push_back({waiter, cause, reason, count / static_cast<double>(causes.size())});
  }
  return blames;
}

/// A warp at a barrier waits for the warps that are still between it and the barrier before.
std::vector<Blame> blameBarrier(std::span<const Instruction> code, std::span<const Blame> others, std::size_t waiter,
                                double count) {
  // The sample is taken at the instruction after the barrier.
  std::size_t barrier = waiter - std::min<std::size_t>(waiter, 1);
  while (barrier > 0 && !code[barrier].isBarrier) --barrier;
  if (!code[barrier].isBarrier) return {{waiter, waiter, "barrier", count}};
  std::size_t first = barrier;
  while (first > 0 && !code[first - 1].isBarrier) --first;
  const std::span<const Blame> before(std::ranges::lower_bound(others, first, {}, &Blame::waiting),
                                      std::ranges::lower_bound(others, barrier, {}, &Blame::waiting));
  double all = 0;
  for (const Blame& other : before) all += other.count;
  if (all == 0) return {{barrier, barrier, "barrier", count}};
  std::vector<Blame> blames;
  for (const Blame& other : before) blames.push_back({barrier, other.cause, "barrier", count * other.count / all});
  return blames;
}

/// The lines that an instruction stands for, each with its part. The calls of a subroutine share it by their own
/// samples.
std::map<CubinLines::Line, double> linesOf(std::span<const Instruction> code, std::span<const double> samples,
                                           std::size_t position, int depth = 0) {
  constexpr int kDeepestCall = 3;
  const std::vector<std::uint32_t>& callers = code[position].callers;
  if (callers.empty() || depth == kDeepestCall) return {{code[position].line, 1}};
  double all = 0;
  for (const std::uint32_t caller : callers) all += samples[caller];
  std::map<CubinLines::Line, double> lines;
  for (const std::uint32_t caller : callers) {
    const double weight = all > 0 ? samples[caller] / all : 1 / static_cast<double>(callers.size());
    if (weight == 0) continue;
    for (const auto& [line, part] : linesOf(code, samples, caller, depth + 1)) lines[line] += weight * part;
  }
  return lines;
}

}  // namespace

std::map<BlamedLine, double> blame(std::span<const Instruction> code, const InstructionCounts& counts) {
  std::map<BlamedLine, double> lines;
  InstructionCounts inCode;
  std::vector<double> samples(code.size());
  for (const auto& [key, count] : counts) {
    if (key.first >= code.size()) {
      lines[{.reason = key.second}] += count;
    } else {
      inCode[key] = count;
      samples[key.first] += count;
    }
  }
  const auto add = [&](const Blame& one) {
    for (const auto& [line, part] : linesOf(code, samples, one.cause)) {
      const CubinLines::Line waiting = code[one.waiting].callers.empty() ? code[one.waiting].line : line;
      lines[{line, code[one.cause].kind, waiting, one.reason}] += part * one.count;
    }
  };
  const std::vector<Blame> others = blameResults(code, inCode);
  std::ranges::for_each(others, add);
  for (const auto& [key, count] : inCode) {
    if (key.second == "barrier") std::ranges::for_each(blameBarrier(code, others, key.first, count), add);
  }
  return lines;
}

}  // namespace warpline
