#include "timeline/analysis/memory/block_lines.h"

#include <algorithm>
#include <map>
#include <utility>

namespace warpline {
namespace {

/// Modules, backward passes, optimizers and constructors loop over layers, which must not be taken for steps.
std::string_view outsideOfLayerLoops(std::string_view stack) {
  std::size_t outermost = 0;
  for (const std::string_view mark : {"torch/nn/modules/", "torch\\nn\\modules\\", "torch/autograd/__init__",
                                      "torch\\autograd\\__init__", "torch/optim/", "torch\\optim\\", "): __init__"}) {
    if (const std::size_t found = stack.rfind(mark); found != std::string_view::npos)
      outermost = std::max(outermost, found);
  }
  return stack.substr(outermost);
}

}  // namespace

StackFrame allocatingFrameOf(std::span<const StackFrame> frames) {
  if (const StackFrame* own = innermostOwn(frames)) return *own;
  return frames.empty() ? StackFrame() : frames.front();
}

const BlockLines& BlockLines::of(const Trace& trace, const Job& job) {
  return trace.derived().single<BlockLines>("block lines", job, [&] { return BlockLines(trace, job); });
}

BlockLines::BlockLines(const Trace& trace, const Job& job)
    : lines_{{"(from before the recording)"}, {"(no Python stack)"}}, stacks_{{NameId::None, {}}} {
  std::map<std::pair<std::string_view, int>, std::uint32_t> positions;
  std::unordered_map<std::string_view, std::uint32_t> sites;
  for (const Allocation& block : trace.allocations()) {
    const auto [entry, isNew] = stacks_.try_emplace(block.stack, Stack{.line = 1});
    if (!isNew) continue;
    job.throwIfCanceled();
    const std::string_view text = trace.fullName(block.stack);
    const StackFrame frame = allocatingFrameOf(parseStack(text));
    if (frame.line == 0) continue;
    entry->second = {positions.try_emplace({frame.file, frame.line}, lines_.size()).first->second,
                     sites.try_emplace(outsideOfLayerLoops(text), sites.size()).first->second};
    if (entry->second.line == lines_.size()) lines_.push_back({frame.place(), frame});
  }
}

}  // namespace warpline
