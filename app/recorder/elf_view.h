#pragma once

#include <elf.h>

#include <cstring>
#include <string_view>
#include <vector>

namespace warpline {

/// The sections of a 64-bit ELF file in memory, such as a cubin. Any bytes will do: what lies outside them reads as
/// zeros. The injected library uses this too, and so cannot leave it to libelf.
class ElfView {
 public:
  explicit ElfView(std::string_view bytes) : bytes_(bytes.starts_with(ELFMAG "\2") ? bytes : std::string_view()) {
    const auto header = structAt<Elf64_Ehdr>(bytes_, 0);
    sections_ = structsIn<Elf64_Shdr>(partOf(bytes_, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr)));
    names_ = bytesOf(header.e_shstrndx);
    for (const Elf64_Shdr& section : sections_) {
      if (section.sh_type != SHT_SYMTAB) continue;
      symbols_ = structsIn<Elf64_Sym>(partOf(bytes_, section.sh_offset, section.sh_size));
      symbolNames_ = bytesOf(section.sh_link);
    }
  }

  [[nodiscard]] static std::string_view partOf(std::string_view bytes, std::uint64_t offset,
                                               std::uint64_t size = std::string_view::npos) {
    return offset <= bytes.size() ? bytes.substr(offset, size) : std::string_view();
  }
  template <typename Struct>
  [[nodiscard]] static Struct structAt(std::string_view bytes, std::uint64_t offset) {
    Struct value{};
    if (const std::string_view part = partOf(bytes, offset); part.size() >= sizeof value)
      std::memcpy(&value, part.data(), sizeof value);
    return value;
  }
  template <typename Struct>
  [[nodiscard]] static std::vector<Struct> structsIn(std::string_view bytes) {
    std::vector<Struct> values(bytes.size() / sizeof(Struct));
    if (!values.empty()) std::memcpy(values.data(), bytes.data(), values.size() * sizeof(Struct));
    return values;
  }

  [[nodiscard]] Elf64_Ehdr header() const { return structAt<Elf64_Ehdr>(bytes_, 0); }
  [[nodiscard]] std::string_view bytesOf(std::size_t section) const {
    return section < sections_.size() ? partOf(bytes_, sections_[section].sh_offset, sections_[section].sh_size)
                                      : std::string_view();
  }
  /// Empty if there is no section of that name.
  [[nodiscard]] std::string_view section(std::string_view name) const {
    for (std::size_t i = 0; i < sections_.size(); ++i) {
      if (textAt(names_, sections_[i].sh_name) == name) return bytesOf(i);
    }
    return {};
  }
  [[nodiscard]] const std::vector<Elf64_Sym>& symbols() const { return symbols_; }
  [[nodiscard]] std::string_view nameOf(const Elf64_Sym& symbol) const { return textAt(symbolNames_, symbol.st_name); }

 private:
  [[nodiscard]] static std::string_view textAt(std::string_view texts, std::uint64_t offset) {
    const std::string_view rest = partOf(texts, offset);
    return rest.substr(0, rest.find('\0'));
  }

  std::string_view bytes_;
  std::vector<Elf64_Shdr> sections_;
  std::string_view names_;
  std::vector<Elf64_Sym> symbols_;
  std::string_view symbolNames_;
};

}  // namespace warpline
