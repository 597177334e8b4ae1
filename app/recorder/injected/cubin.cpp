#include "app/recorder/injected/cubin.h"

#include <algorithm>
#include <map>

#include "app/recorder/elf_view.h"

namespace warpline::injected {
namespace {

struct InfoEntry {
  std::uint8_t format;
  std::uint8_t attribute;
  /// For kWithValues, the bytes that follow.
  std::uint16_t size;
};

struct SymbolValue {
  std::uint32_t symbol;
  std::uint32_t value;
};

/// By their symbols.
std::map<std::uint32_t, CubinContents::Kernel> kernelsIn(std::string_view info) {
  enum : std::uint8_t { kWithValues = 4, kFrameSize = 0x11, kStackSize = 0x12, kRegisters = 0x2F };
  // A recursive kernel's stack has no size.
  constexpr std::uint32_t kUnbounded = 0xFFFFFFFF;
  std::map<std::uint32_t, CubinContents::Kernel> kernels;
  while (info.size() >= sizeof(InfoEntry)) {
    const auto entry = ElfView::structAt<InfoEntry>(info, 0);
    const auto [symbol, value] = ElfView::structAt<SymbolValue>(info, sizeof entry);
    info = ElfView::partOf(info, sizeof entry + (entry.format == kWithValues ? entry.size : 0));
    if (entry.format != kWithValues || entry.size != sizeof(SymbolValue) || value == kUnbounded) continue;
    if (entry.attribute == kRegisters) kernels[symbol].registers = value;
    if (entry.attribute == kFrameSize || entry.attribute == kStackSize)
      kernels[symbol].localBytes = std::max(kernels[symbol].localBytes, value);
  }
  return kernels;
}

}  // namespace

CubinContents readCubin(std::string_view cubin) {
  const ElfView file(cubin);
  CubinContents contents{.hasLines = !file.section(".debug_line").empty()};
  for (auto [index, kernel] : kernelsIn(file.section(".nv.info"))) {
    if (index < file.symbols().size()) kernel.name = file.nameOf(file.symbols()[index]);
    if (!kernel.name.empty()) contents.kernels.push_back(kernel);
  }
  return contents;
}

}  // namespace warpline::injected
