#include "timeline/analysis/replay/change_parsing.h"

#include <fmt/format.h>

#include <set>

#include "timeline/base/errors.h"
#include "timeline/base/number_parsing.h"
#include "timeline/base/text.h"
#include "timeline/names/kernel_name.h"
#include "timeline/query/frame_table.h"

namespace warpline {
namespace {

std::vector<SharedName> kernelsMatching(const TraceSet& traces, std::string_view pattern) {
  std::vector<SharedName> byName;
  std::vector<SharedName> byClass;
  for (std::size_t i = 0; i < traces.nameCount(); ++i) {
    const auto name = idAt<SharedName>(i);
    if (traces.kindOf(name) != EventKind::Kernel && traces.kindOf(name) != EventKind::Graph) continue;
    if (matchesPattern(traces.shortName(name), pattern) || traces.fullName(name) == pattern ||
        shortKernelName(traces.fullName(name)) == pattern)
      byName.push_back(name);
    if (traces.kindOf(name) == EventKind::Kernel &&
        kKernelClassKeys.at(indexOf(traces.traitsOf(name).kernelClass)) == pattern)
      byClass.push_back(name);
  }
  return byName.empty() ? byClass : byName;
}

std::vector<SharedName> namesMatching(const TraceSet& traces, ChangeKind kind, std::string_view pattern) {
  if (kind == ChangeKind::Kernel) return kernelsMatching(traces, pattern);
  std::vector<SharedName> names = namesWhere(traces, [&](const Trace& trace, NameId name) {
    const EventKind own = trace.kindOf(name);
    if (kind == ChangeKind::Host && isFrame(own) &&
        matchesPattern(FrameTable::of(trace, Job()).frameNamed(name).shortFunction(), pattern))
      return true;
    const bool isWanted = kind == ChangeKind::Drop ? own == EventKind::Call : isHostSpan(own);
    return isWanted && (matchesPattern(trace.fullName(name), pattern) || trace.shortName(name) == pattern);
  });
  if (kind != ChangeKind::Drop) std::ranges::copy(namesOfFamily(traces, pattern), std::back_inserter(names));
  return names;
}

}  // namespace

Change parseChange(const TraceSet& traces, ChangeKind kind, std::string_view text) {
  if (text.empty()) throw InputError("A change needs a name or a number.", "See: warpline predict --help");
  constexpr std::int64_t kMillion = 1'000'000;
  Change change{kind};
  if (kind == ChangeKind::Pinned) {
    const std::int64_t millionths = parseScaled(trimmed(text), 6).value_or(-1);
    if (millionths < kMillion / 1000)
      throw InputError("'" + std::string(text) + "' is not a rate in GB/s.", "For example: --pinned 25");
    change.amount = static_cast<double>(millionths) / kMillion;
    return change;
  }
  if (kind == ChangeKind::Kernel || kind == ChangeKind::Host) {
    const std::size_t equals = text.rfind('=');
    const std::int64_t millionths = parseScaled(trimmed(text.substr(equals + 1)), 6).value_or(-1);
    if (equals == 0 || equals == std::string_view::npos || millionths < 0 || millionths > 1000 * kMillion)
      throw InputError("'" + std::string(text) + "' is not a name and a factor from 0 to 1000.",
                       "For example, for half the time: halo=0.5");
    change.amount = static_cast<double>(millionths) / kMillion;
    text = text.substr(0, equals);
  }
  const bool isOfRanges = kind == ChangeKind::Host || kind == ChangeKind::Graph;
  change.subject = text == "*" && kind == ChangeKind::Kernel ? "Every kernel" : quotedName(text);
  if (isOfRanges && text == "*") return change;
  change.names = namesMatching(traces, kind, text);
  if (isOfRanges && change.names.empty()) refuseUnused(traces, change);
  return change;
}

void refuseUnused(const TraceSet& traces, const Change& change) {
  if (change.kind == ChangeKind::Pinned) throw InputError("The scope has no copy of pageable memory to pin.");
  const auto isChoice = [&](EventKind kind) {
    if (change.kind == ChangeKind::Kernel) return kind == EventKind::Kernel;
    return change.kind == ChangeKind::Drop ? kind == EventKind::Call : isRange(kind);
  };
  std::set<std::string> choices;
  for (std::size_t i = 0; i < traces.nameCount(); ++i) {
    if (isChoice(traces.kindOf(idAt<SharedName>(i))))
      choices.insert(oneLine(traces.shortName(idAt<SharedName>(i)), 40));
  }
  constexpr auto kWanted = std::to_array<std::string_view>(
      {"kernel", "host work in a range, operator or function", "call", "", "range with several launches"});
  refuseMissing(fmt::format("{} named {} in the scope", kWanted.at(indexOf(change.kind)), change.subject),
                {choices.begin(), choices.end()});
}

}  // namespace warpline
