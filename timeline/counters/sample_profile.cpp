#include "timeline/counters/sample_profile.h"

#include <fmt/format.h>

#include <cmath>

#include "timeline/base/text.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

std::string_view plainReason(InstructionKind instruction, std::string_view reason) {
  using enum InstructionKind;
  if (reason == "barrier") return "Other warps wait at a barrier";
  if (instruction == Fp64 || instruction == Fp64Conversion) return "Double precision";
  if (instruction == SlowMath) return "Division or a precise function";
  if (instruction == GlobalAtomic || instruction == SharedAtomic) return "Waiting for atomics";
  if (instruction == LocalAccess) return "Waiting for local memory";
  if (instruction == SharedAccess) return "Waiting for shared memory";
  if (instruction == GlobalStore) return "Waiting for stores";
  if (reason == "mio_throttle" && (instruction == GlobalLoad || instruction == NarrowAccess)) reason = "lg_throttle";
  if (reason == "short_scoreboard" && instruction == Other)
    return "Waiting for a special function, register or shuffle";
  static constexpr auto kWords = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"long_scoreboard", "Waiting for global memory"},
      {"lg_throttle", "Queue to global memory full"},
      {"tex_throttle", "Queue to textures full"},
      {"short_scoreboard", "Waiting for shared memory, a shuffle or a special function"},
      {"mio_throttle", "Queue to shared memory and special functions full"},
      {"drain", "Waiting for stores"},
      {"membar", "Waiting at a memory fence"},
      {"imc_miss", "Waiting for constants"},
      {"branch_resolving", "Branching"},
      {"no_instructions", "Fetching instructions"},
      {"warpgroup_arrive", "Waiting for tensor cores"},
      {"gmma", "Waiting for tensor cores"},
      {"sleeping", "Sleeping"},
      {"selected", "Computing"},
      {"not_selected", "Computing"},
      {"wait", "Computing"},
      {"math_pipe_throttle", "Computing"},
      {"dispatch_stall", "Computing"},
  });
  const auto known = std::ranges::find(kWords, reason, [](const auto& entry) { return entry.first; });
  return known == kWords.end() ? "Other" : known->second;
}

template <typename Key>
Key heaviestOf(const std::map<Key, double>& counts) {
  return std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
}

std::vector<StallShare> sharesOf(const std::map<std::string_view, double>& counts, double all) {
  std::vector<StallShare> shares;
  shares.reserve(counts.size());
  for (const auto& [title, count] : counts) shares.push_back({title, 100 * count / all});
  std::ranges::stable_sort(shares, std::greater<>(), &StallShare::percent);
  return shares;
}

/// A warp does not wait for its stores and atomics, but where those fill the way to memory, its next loads do. Atomics
/// show that by waits of their own, and stores by the counters.
void blameWritesForLoads(std::vector<KernelSample>& samples, double all, const KernelCounters& counters) {
  constexpr double kLeastOfAtomics = 0.15;
  std::map<InstructionKind, std::map<NameId, double>> places;
  double atomics = 0;
  for (const KernelSample& sample : samples) {
    places[sample.instruction][sample.cause] += sample.count;
    atomics += sample.instruction == InstructionKind::GlobalAtomic ? sample.count : 0;
  }
  const bool areStores =
      counters.stores && counters.stores->sectors * (100 - counters.stores->percent) / 100 >
                             counters.loads.value_or(SectorUse()).sectors + counters.stores->sectors / 4;
  const InstructionKind culprit =
      atomics >= kLeastOfAtomics * all ? InstructionKind::GlobalAtomic : InstructionKind::GlobalStore;
  if ((culprit == InstructionKind::GlobalStore && !areStores) || !places.contains(culprit)) return;
  const NameId place = heaviestOf(places[culprit]);
  for (KernelSample& sample : samples) {
    if (sample.instruction != InstructionKind::GlobalLoad) continue;
    sample.cause = place;
    sample.instruction = culprit;
  }
}

/// Adds up samples by their line.
struct LineCounts {
  std::map<NameId, double> counts;
  double sum = 0;

  void add(NameId line, double count) {
    counts[line] += count;
    sum += count;
  }
};

}  // namespace

std::string HotLine::describeReasons() const {
  constexpr std::size_t kMostReasons = 3;
  std::vector<std::string> parts;
  for (const StallShare& reason : std::span(reasons).first(std::min(reasons.size(), kMostReasons))) {
    if (!parts.empty() && reason.percent < std::max(percent / 8, 1.0)) break;
    std::string title(reason.title);
    if (!parts.empty()) title = lowerCase(title.substr(0, 1)) + title.substr(1);
    parts.push_back(reason.percent > 0.9 * percent ? title : title + " " + formatPercent(std::round(reason.percent)));
  }
  if (!waitsAt) return joined(parts, ", ");
  return fmt::format("{}; seen at {}", joined(parts, ", "),
                     waitsAt->file == place.file ? fmt::format("line {}", waitsAt->line) : waitsAt->place());
}

SampleProfile sampleProfileOf(const Trace& trace, std::vector<KernelSample> samples, const KernelCounters& counters) {
  SampleProfile profile;
  for (const KernelSample& sample : samples) profile.samples += sample.count;
  blameWritesForLoads(samples, profile.samples, counters);
  struct Line {
    std::map<std::string_view, double> reasons;
    LineCounts waiting;
  };
  std::map<NameId, Line> lines;
  std::map<std::string_view, double> reasons;
  std::map<InstructionKind, LineCounts> instructions;
  LineCounts barriers;
  for (const KernelSample& sample : samples) {
    const std::string_view reason = trace.fullName(sample.reason);
    const std::string_view words = plainReason(sample.instruction, reason);
    lines[sample.cause].reasons[words] += sample.count;
    lines[sample.cause].waiting.add(sample.waiting, sample.count);
    reasons[words] += sample.count;
    const bool loads =
        sample.instruction == InstructionKind::GlobalLoad || sample.instruction == InstructionKind::NarrowAccess;
    (reason == "barrier" && !loads && sample.instruction != InstructionKind::Unknown ? barriers
                                                                                     : instructions[sample.instruction])
        .add(sample.cause, sample.count);
  }
  const auto placeOf = [&](NameId name) {
    return name == NameId::None ? StackFrame() : parseFrame(trace.fullName(name));
  };
  const auto shareOf = [&](const LineCounts& counts) {
    return counts.sum > 0 ? SampleProfile::Share{100 * counts.sum / profile.samples, placeOf(heaviestOf(counts.counts))}
                          : SampleProfile::Share();
  };
  for (const auto& [name, line] : lines) {
    HotLine& hot = profile.lines.emplace_back(
        HotLine{placeOf(name), 100 * line.waiting.sum / profile.samples, sharesOf(line.reasons, profile.samples)});
    if (const NameId waiting = heaviestOf(line.waiting.counts); waiting != name && waiting != NameId::None)
      hot.waitsAt = placeOf(waiting);
  }
  std::ranges::stable_sort(profile.lines, std::greater<>(), &HotLine::percent);
  profile.reasons = sharesOf(reasons, profile.samples);
  for (const auto& [kind, counts] : instructions) profile.byInstruction.at(indexOf(kind)) = shareOf(counts);
  profile.atBarriers = shareOf(barriers);
  return profile;
}

}  // namespace warpline
