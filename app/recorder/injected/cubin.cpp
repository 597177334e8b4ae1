#include "app/recorder/injected/cubin.h"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <map>

namespace warpline::injected {
namespace {

std::string_view partOf(std::string_view bytes, std::uint64_t offset, std::uint64_t size = std::string_view::npos) {
  return offset <= bytes.size() ? bytes.substr(offset, size) : std::string_view();
}

/// Zeros where the bytes end too soon.
template <typename Struct>
Struct structAt(std::string_view bytes, std::uint64_t offset) {
  Struct value{};
  if (const std::string_view part = partOf(bytes, offset); part.size() >= sizeof value)
    std::memcpy(&value, part.data(), sizeof value);
  return value;
}

std::string_view stringAt(std::string_view strings, std::uint64_t offset) {
  const std::string_view rest = partOf(strings, offset);
  return rest.substr(0, rest.find('\0'));
}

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
    const auto entry = structAt<InfoEntry>(info, 0);
    const auto [symbol, value] = structAt<SymbolValue>(info, sizeof entry);
    info = partOf(info, sizeof entry + (entry.format == kWithValues ? entry.size : 0));
    if (entry.format != kWithValues || entry.size != sizeof(SymbolValue) || value == kUnbounded) continue;
    if (entry.attribute == kRegisters) kernels[symbol].registers = value;
    if (entry.attribute == kFrameSize || entry.attribute == kStackSize)
      kernels[symbol].localBytes = std::max(kernels[symbol].localBytes, value);
  }
  return kernels;
}

}  // namespace

CubinContents readCubin(std::string_view cubin) {
  CubinContents contents;
  if (!cubin.starts_with(ELFMAG "\2")) return contents;
  const auto header = structAt<Elf64_Ehdr>(cubin, 0);
  const auto sectionAt = [&](std::uint64_t index) {
    return structAt<Elf64_Shdr>(partOf(cubin, header.e_shoff), index * sizeof(Elf64_Shdr));
  };
  const auto bytesIn = [&](const Elf64_Shdr& section) { return partOf(cubin, section.sh_offset, section.sh_size); };
  const std::string_view names = bytesIn(sectionAt(header.e_shstrndx));
  std::string_view info;
  Elf64_Shdr symbols{};
  for (std::uint64_t i = 0; i < header.e_shnum; ++i) {
    const Elf64_Shdr section = sectionAt(i);
    const std::string_view name = stringAt(names, section.sh_name);
    if (name == ".nv.info") info = bytesIn(section);
    if (name == ".symtab") symbols = section;
    contents.hasLines = contents.hasLines || name == ".debug_line";
  }
  for (auto [index, kernel] : kernelsIn(info)) {
    kernel.name = stringAt(bytesIn(sectionAt(symbols.sh_link)),
                           structAt<Elf64_Sym>(bytesIn(symbols), index * sizeof(Elf64_Sym)).st_name);
    if (!kernel.name.empty()) contents.kernels.push_back(kernel);
  }
  return contents;
}

}  // namespace warpline::injected
