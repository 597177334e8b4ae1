#include "timeline/names/stack_frame.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <initializer_list>

#include "timeline/base/text.h"
#include "timeline/names/kernel_name.h"

namespace warpline {
namespace {

bool beginsWithOneOf(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [text](std::string_view start) { return text.starts_with(start); });
}

bool hasOneOf(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [text](std::string_view part) { return contains(text, part); });
}

std::string_view baseNameOf(std::string_view path) { return path.substr(path.find_last_of("/\\") + 1); }

bool isLaunchStub(std::string_view function) { return contains(function, "__device_stub_"); }

/// PyTorch's profiler cuts the folder of the packages off a path, so those of packages are known by name too.
FrameOwner ownerOfFile(std::string path) {
  std::ranges::replace(path, '\\', '/');
  const std::size_t packages = path.rfind("-packages/");
  const std::string_view inner =
      std::string_view(path).substr(packages == std::string::npos ? 0 : path.find('/', packages) + 1);
  if (beginsWithOneOf(inner, {"torch/", "jax/", "jaxlib/", "triton/", "nvidia/", "<"})) return FrameOwner::Framework;
  if (packages != std::string::npos ||
      beginsWithOneOf(inner,
                      {"transformers/", "diffusers/", "accelerate/", "deepspeed/", "lightning/", "pytorch_lightning/",
                       "torchvision/", "timm/", "vllm/", "sglang/", "flax/", "numpy/", "tqdm/"}) ||
      contains(inner, "/torchinductor_"))
    return FrameOwner::Library;
  const bool isOfToolkit = contains(inner, "/cuda") &&
                           hasOneOf(inner, {"/targets/", "/cuda/include/", "/include/crt/", "/include/cuda_runtime"});
  const bool isOfPython = contains(inner, "/lib/python3") ||
                          beginsWithOneOf(inner, {"threading.py", "contextlib.py", "functools.py", "runpy.py",
                                                  "typing.py", "multiprocessing/", "concurrent/", "asyncio/"});
  return isOfToolkit || isOfPython || hasOneOf(inner, {".cudafe1.", "/include/c++/", "/sysdeps/"}) ||
                 beginsWithOneOf(inner, {"/usr/include/", "csu/", "nptl/", "sysdeps/"})
             ? FrameOwner::Framework
             : FrameOwner::User;
}

FrameOwner ownerOfModule(std::string_view module, std::string_view function) {
  if (beginsWithOneOf(module,
                      {"libcu", "libnv", "libnccl", "libTools", "libtorch", "libc10", "libjax", "xla_", "python",
                       "libpython", "libc.", "libc-", "libstdc++", "libpthread", "libgomp", "ld-", "("}))
    return FrameOwner::Framework;
  // CUDA's runtime is usually linked into the program.
  const bool isOfCuda =
      beginsWithOneOf(function, {"libcudart", "cudart::", "__cuda"}) ||
      (function.starts_with("cuda") && function.size() > 4 && function[4] >= 'A' && function[4] <= 'Z');
  if (isOfCuda || isLaunchStub(function) || beginsWithOneOf(function, {"_start", "__libc_", "std::"}))
    return FrameOwner::Framework;
  if (function.empty()) return FrameOwner::Unknown;
  return contains(module, ".so") ? FrameOwner::Library : FrameOwner::User;
}

/// A stub has its kernel's name, mangled or at its end.
bool isStubOf(std::string_view stub, std::string_view function) {
  const std::vector<std::string_view> parts = split(function, ':');
  if (parts.empty()) return false;
  if (contains(stub, "__wrapper__device_stub_")) return stub.ends_with(parts.back());
  return std::ranges::all_of(parts, [stub](std::string_view part) {
    return part.empty() || contains(stub, fmt::format("{}{}", part.size(), part));
  });
}

std::string frameText(std::string_view place, std::string_view function) {
  std::string text = oneLine(toValidUtf8(fmt::format("{}{}{}", place, function.empty() ? "" : ": ", function)));
  std::ranges::replace(text, ';', ',');
  return text;
}

const StackFrame* innermostOf(std::span<const StackFrame> frames, FrameOwner owner) {
  const bool hasPython = std::ranges::any_of(frames, &StackFrame::isPython);
  const auto found = std::ranges::find_if(frames, [&](const StackFrame& frame) {
    return frame.owner == owner && (owner == FrameOwner::User || frame.line > 0) &&
           (!hasPython || frame.isPython() || frame.file.ends_with(".cu"));
  });
  return found == frames.end() ? nullptr : &*found;
}

}  // namespace

std::string_view StackFrame::shortFunction() const {
  constexpr std::string_view kLocals = "<locals>.";
  if (function.empty()) return module.substr(0, module.rfind('('));
  // PyTorch writes "<built-in method encode of Encoder object at 0x7f00>", or "<built-in function len>".
  if (const auto words = split(function.starts_with("<built-in ") ? function : "", ' '); words.size() > 2)
    return words[2].substr(0, words[2].find('>'));
  const std::size_t locals = function.rfind(kLocals);
  return locals == std::string_view::npos ? function : function.substr(locals + kLocals.size());
}

std::string StackFrame::title() const {
  return line > 0 ? fmt::format("{} ({})", shortFunction(), place()) : std::string(shortFunction());
}

bool StackFrame::isPython() const {
  // A script or a notebook's cell may have no ending, as the headers of C++ have none.
  return file.ends_with(".py") || (line > 0 && !contains(baseNameOf(file), ".") && !contains(file, "include/"));
}

std::string StackFrame::place() const {
  if (line > 0) return fmt::format("{}:{}", baseNameOf(file), line);
  const std::size_t open = module.rfind('(');
  return open == std::string_view::npos
             ? std::string(module)
             : fmt::format("{}+{}", module.substr(0, open), module.substr(open + 1, module.size() - open - 2));
}

StackFrame parseFrame(std::string_view text) {
  StackFrame frame{
      .function = text,
      .owner = beginsWithOneOf(text, {"<built-in", "<frozen"}) ? FrameOwner::Framework : FrameOwner::Unknown};
  const std::size_t close = std::min(text.find("): "), text.ends_with(')') ? text.size() - 1 : std::string_view::npos);
  const std::size_t open = close == std::string_view::npos ? close : text.rfind('(', close);
  if (open == std::string_view::npos || open == 0) return frame;
  const std::string_view number = text.substr(open + 1, close - open - 1);
  const std::string_view function = text.substr(std::min(close + 3, text.size()));
  if (int line = 0;
      std::from_chars(number.data(), number.data() + number.size(), line).ptr == number.data() + number.size() &&
      line > 0) {
    frame = {text.substr(0, open), line, {}, function, ownerOfFile(std::string(text.substr(0, open)))};
  } else if (number.starts_with("0x")) {
    frame = {{}, 0, text.substr(0, close + 1), function, ownerOfModule(text.substr(0, open), function)};
  }
  if (isLaunchStub(frame.function)) frame.owner = FrameOwner::Framework;
  if (const std::size_t colons = function.find("::"); frame.owner == FrameOwner::User &&
                                                      colons != std::string_view::npos &&
                                                      isLibraryNamespace(function.substr(0, colons)))
    frame.owner = FrameOwner::Library;
  return frame;
}

void markKernelStubs(std::span<StackFrame> frames) {
  for (std::size_t i = 1; i < frames.size(); ++i) {
    const std::string_view inner = frames[i - 1].function;
    frames[i].isKernelStub = isLaunchStub(inner) && isStubOf(inner, frames[i].function);
    if (frames[i].isKernelStub) frames[i].owner = FrameOwner::Framework;
  }
}

std::vector<StackFrame> parseStack(std::string_view text) {
  const std::vector<std::string_view> lines = split(text, '\n');
  std::vector<StackFrame> frames(lines.size());
  std::ranges::transform(lines, frames.begin(), parseFrame);
  markKernelStubs(frames);
  return frames;
}

const StackFrame* innermostOwn(std::span<const StackFrame> frames) {
  const StackFrame* own = innermostOf(frames, FrameOwner::User);
  return own != nullptr ? own : innermostOfLibrary(frames);
}

const StackFrame* innermostOfLibrary(std::span<const StackFrame> frames) {
  return innermostOf(frames, FrameOwner::Library);
}

std::string sourceFrameText(std::string_view file, std::int64_t line, std::string_view function) {
  return frameText(fmt::format("{}({})", file, line), function);
}

std::string moduleFrameText(std::string_view module, std::uint64_t offset, std::string_view function) {
  return frameText(fmt::format("{}({:#x})", baseNameOf(module), offset), function);
}

}  // namespace warpline
