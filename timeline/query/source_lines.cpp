#include "timeline/query/source_lines.h"

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>
#include <unordered_map>

#include "timeline/base/units.h"
#include "timeline/query/event_stacks.h"
#include "timeline/query/frame_table.h"

namespace warpline {
namespace {

SourceLines findSourceLines(const Trace& trace, const std::optional<StackFrame>& opened, const Job& job) {
  EventStacks stacks(trace, job);
  SourceLines found{.opened = opened};
  if (!stacks.hasAny()) return found;
  const FrameTable& table = FrameTable::of(trace, job);
  std::map<std::tuple<std::string_view, int, std::string_view>, std::uint32_t> positions;
  const auto positionOf = [&](std::span<const StackFrame> frames) -> std::uint32_t {
    const StackFrame* own = found.choose(frames);
    if (own == nullptr) return 0;
    const auto [entry, isNew] = positions.try_emplace({own->file, own->line, own->function}, found.lines.size());
    if (isNew) found.lines.push_back(*own);
    return entry->second;
  };
  std::unordered_map<AttributeId, std::uint32_t> ofRecorded;
  found.lineOfWork.resize(trace.launchedCount());
  for (const EventId work : trace.launchedByCall().all()) {
    job.poll(indexOf(work));
    if (const AttributeId id = stacks.recordedFor(work); id != AttributeId::None) {
      const auto [entry, isNew] = ofRecorded.try_emplace(id);
      if (isNew) entry->second = positionOf(table.stack(id));
      found.lineOfWork[indexOf(work)] = entry->second;
      continue;
    }
    found.lineOfWork[indexOf(work)] = positionOf(stacks.outlineOf(work).frames);
    found.hasFirstLines = found.hasFirstLines || found.lineOfWork[indexOf(work)] != 0;
  }
  return found;
}

/// The line of the user's own that has nearly all the time of the kernels that have a line.
std::optional<StackFrame> dominantLine(const Trace& trace, const SourceLines& source) {
  constexpr double kNearlyAllPercent = 90;
  std::vector<Duration> times(source.lines.size());
  Duration all;
  for (std::size_t i = 0; i < source.lineOfWork.size(); ++i) {
    const auto work = idAt<EventId>(i);
    if (source.lineOfWork[i] == 0 || trace.kindOf(work) != EventKind::Kernel) continue;
    times[source.lineOfWork[i]] = addSaturating(times[source.lineOfWork[i]], trace.durationOf(work));
    all = addSaturating(all, trace.durationOf(work));
  }
  const auto most = std::ranges::max_element(times);
  const StackFrame& line = source.lines[most - times.begin()];
  if (percentOf(*most, all) < kNearlyAllPercent || line.owner != FrameOwner::User || !line.isPython())
    return std::nullopt;
  return line;
}

}  // namespace

const StackFrame* SourceLines::choose(std::span<const StackFrame> frames) const {
  const StackFrame* own = innermostOwn(frames);
  if (own == nullptr || !opened || own->file != opened->file || own->line != opened->line) return own;
  const StackFrame* below = innermostOfLibrary({frames.data(), own});
  return below != nullptr && below->isPython() ? below : own;
}

const SourceLines& sourceLinesOf(const Trace& trace, const Job& job) {
  return trace.derived().single<SourceLines>("source lines", job, [&] {
    SourceLines plain = findSourceLines(trace, std::nullopt, job);
    const std::optional<StackFrame> dominant = dominantLine(trace, plain);
    return dominant ? findSourceLines(trace, dominant, job) : std::move(plain);
  });
}

}  // namespace warpline
