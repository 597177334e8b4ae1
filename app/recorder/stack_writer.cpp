#include "app/recorder/stack_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <span>

namespace warpline {
namespace {

bool isInterpreter(std::string_view module) {
  const std::string_view name = module.substr(module.rfind('/') + 1);
  return name == "python" || name.starts_with("python3") || name.starts_with("libpython3");
}

}  // namespace

void StackWriter::add(const spool::PythonFrame& frame, const spool::RawRecord& raw) {
  // From 3.13, the interpreter puts a frame without a line under each __init__.
  if (frame.line == 0) return;

  python_[frame.stack].push_back(
      {{std::string(raw.text<spool::PythonFrame>(1)),
        std::filesystem::path(raw.text<spool::PythonFrame>(0)).lexically_normal(), frame.line}});
}

std::vector<StackWriter::Frame> StackWriter::nativeFrames(std::uint32_t stack) {
  std::vector<Frame> frames;
  for (std::string_view bytes = native_[stack]; bytes.size() >= sizeof(spool::NativeFrame);
       bytes.remove_prefix(sizeof(spool::NativeFrame))) {
    spool::NativeFrame frame;
    std::memcpy(&frame, bytes.data(), sizeof frame);
    const auto module = modules_.find(frame.module);
    if (module == modules_.end()) {
      frames.push_back({{}, "(no module)", frame.address});
      continue;
    }
    const std::string_view path = module->second.text<spool::Module>();
    const std::string_view name = path.substr(path.rfind('/') + 1);
    // The stack was taken within these.
    if (frames.empty() &&
        (name.starts_with("libwarpline-recorder") || name.starts_with("libcupti") || name.starts_with("libcuda.")))
      continue;
    std::vector<CodePlace>& places = places_[{frame.module, frame.address}];
    if (places.empty())
      places = file_.symbolsOf(path, module->second.text<spool::Module>(1)).callsReturningTo(frame.address);
    for (const CodePlace& place : places) frames.push_back({place, path, frame.address});
  }
  return frames;
}

std::vector<StackWriter::Frame> StackWriter::framesOf(spool::Stacks stacks) {
  std::vector<Frame> frames = nativeFrames(stacks.native);
  std::span<const Frame> python = python_[stacks.python];
  if (stacks.isBorrowed != 0) {
    // PyTorch runs a backward pass on a thread of its own, while the one that has asked for it waits.
    const auto caller = std::ranges::find_if(python, [](const Frame& frame) {
      return frame.place.file.ends_with("torch/autograd/__init__.py") &&
             (frame.place.function == "backward" || frame.place.function == "grad");
    });
    const bool isBackward = std::ranges::any_of(
        frames, [](const Frame& frame) { return frame.place.function.starts_with("torch::autograd::Engine::"); });
    python = {isBackward ? caller : python.end(), python.end()};
  }
  if (python.empty()) return frames;
  frames.erase(std::ranges::find_if(frames,
                                    [](const Frame& frame) {
                                      return frame.place.function.starts_with("_Py") ||
                                             frame.place.function.starts_with("PyObject_") ||
                                             isInterpreter(frame.module);
                                    }),
               frames.end());
  frames.insert(frames.end(), python.begin(), python.end());
  return frames;
}

SqlValue StackWriter::chainOf(spool::Stacks stacks) {
  const auto [known, isNew] = chains_.try_emplace(stacks);
  if (isNew) known->second = write(framesOf(stacks));
  return known->second;
}

SqlValue StackWriter::sampledChainOf(spool::Stacks stacks) {
  const auto [known, isNew] = sampledChains_.try_emplace(stacks);
  if (!isNew) return known->second;
  std::vector<Frame> frames = framesOf(stacks);
  for (Frame& frame : frames) frame.address = 0;
  const auto repeated = std::unique(frames.begin(), frames.end(), [](const Frame& a, const Frame& b) {
    return a.place.function.empty() && b.place.function.empty() && a.module == b.module;
  });
  frames.erase(repeated, frames.end());
  return known->second = write(frames);
}

SqlValue StackWriter::write(const std::vector<Frame>& frames) {
  const auto textId = [this](std::string_view text) { return text.empty() ? SqlValue() : file_.stringId(text); };
  std::vector<RecordingFile::ChainFrame> rows;
  rows.reserve(frames.size());
  for (const Frame& frame : frames) {
    const bool isNamed = !frame.place.function.empty();
    rows.push_back({file_.stringId(isNamed ? frame.place.function : fmt::format("{:#x}", frame.address)),
                    textId(frame.module), std::int64_t{!isNamed}, static_cast<std::int64_t>(frame.address),
                    textId(frame.place.line > 0 ? frame.place.file : ""),
                    frame.place.line > 0 ? SqlValue(std::int64_t{frame.place.line}) : SqlValue()});
  }
  return rows.empty() ? SqlValue() : file_.chainId(std::move(rows));
}

}  // namespace warpline
