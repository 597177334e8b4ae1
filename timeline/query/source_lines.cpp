#include "timeline/query/source_lines.h"

#include <map>
#include <optional>
#include <tuple>
#include <unordered_map>

#include "timeline/query/event_stacks.h"

namespace warpline {
namespace {

SourceLines findSourceLines(const Trace& trace, const Job& job) {
  EventStacks stacks(trace, job);
  SourceLines found;
  if (!stacks.hasAny()) return found;
  std::map<std::tuple<std::string_view, int, std::string_view>, std::uint32_t> positions;
  const auto positionOf = [&](std::span<const StackFrame> frames) -> std::uint32_t {
    const StackFrame* own = innermostOwn(frames);
    if (own == nullptr) return 0;
    const auto [entry, isNew] = positions.try_emplace({own->file, own->line, own->function}, found.lines.size());
    if (isNew) found.lines.push_back(*own);
    return entry->second;
  };
  std::unordered_map<AttributeId, std::uint32_t> ofRecorded;
  std::unordered_map<NameId, StackFrame> parsed;
  std::vector<StackFrame> frames;
  found.lineOfWork.resize(trace.launchedCount());
  for (const EventId work : trace.launchedByCall().all()) {
    job.poll(indexOf(work));
    if (const AttributeId id = stacks.recordedFor(work); id != AttributeId::None) {
      const auto [entry, isNew] = ofRecorded.try_emplace(id);
      if (isNew) entry->second = positionOf(parseStack(trace.attributes()[id].text));
      found.lineOfWork[indexOf(work)] = entry->second;
      continue;
    }
    frames.clear();
    for (const NameId name : stacks.pythonFramesOf(work)) {
      const auto [entry, isNew] = parsed.try_emplace(name);
      if (isNew) entry->second = parseFrame(trace.fullName(name));
      frames.push_back(entry->second);
    }
    found.lineOfWork[indexOf(work)] = positionOf(frames);
    found.hasFirstLines = found.hasFirstLines || found.lineOfWork[indexOf(work)] != 0;
  }
  return found;
}

}  // namespace

const SourceLines& sourceLinesOf(const Trace& trace, const Job& job) {
  return trace.derived().single<SourceLines>("source lines", job, [&] { return findSourceLines(trace, job); });
}

}  // namespace warpline
