#include "timeline/query/frame_table.h"

#include <algorithm>

#include "timeline/base/text.h"

namespace warpline {

const FrameTable& FrameTable::of(const Trace& trace, const Job& job) {
  return trace.derived().single<FrameTable>("frames", job, [&] { return FrameTable(trace, job); });
}

FrameTable::FrameTable(const Trace& trace, const Job& job) {
  std::unordered_map<std::string_view, std::uint32_t> numbers;
  const auto numberOf = [&](std::string_view text) {
    const auto [entry, isNew] = numbers.try_emplace(text, frames_.size());
    if (isNew) frames_.push_back(parseFrame(text));
    return entry->second;
  };
  for (std::size_t i = 0; i < trace.nameCount(); ++i) {
    if (const auto name = idAt<NameId>(i); isFrame(trace.kindOf(name))) ofName_[name] = numberOf(trace.fullName(name));
  }
  for (std::size_t i = 0; i < trace.attributes().size(); ++i) {
    job.poll(i);
    const Attribute attribute = trace.attributes()[idAt<AttributeId>(i)];
    if (attribute.type != AttributeType::Stack) continue;
    std::vector<std::uint32_t>& stack = stacks_[idAt<AttributeId>(i)];
    for (const std::string_view line : split(attribute.text, '\n')) stack.push_back(numberOf(line));
  }
}

std::vector<StackFrame> FrameTable::stack(AttributeId id) const {
  const std::vector<std::uint32_t>& numbers = stacks_.at(id);
  std::vector<StackFrame> frames(numbers.size());
  std::ranges::transform(numbers, frames.begin(), [this](std::uint32_t number) { return frames_[number]; });
  markKernelStubs(frames);
  return frames;
}

}  // namespace warpline
