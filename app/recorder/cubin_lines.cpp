#include "app/recorder/cubin_lines.h"

#include <dwarf.h>

#include <filesystem>

#include "timeline/base/text.h"
#include "timeline/names/stack_frame.h"

namespace warpline {
namespace {

/// Takes DWARF's values off the front of some bytes. After their end, all are zero.
struct DwarfBytes {
  std::string_view rest;

  std::string_view take(std::uint64_t count) {
    const std::string_view taken = rest.substr(0, count);
    rest.remove_prefix(taken.size());
    return taken;
  }
  template <typename Number>
  Number fixed() {
    return ElfView::structAt<Number>(take(sizeof(Number)), 0);
  }
  std::uint64_t varying(bool isSigned = false) {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 63;) {
      const auto byte = fixed<std::uint8_t>();
      value |= std::uint64_t{byte & 0x7FU} << shift;
      shift += 7;
      if (byte < 0x80) return isSigned && (byte & 0x40) != 0 ? value | ~std::uint64_t{0} << shift : value;
    }
    return value;
  }
  std::string_view text() {
    const std::string_view taken = take(rest.find('\0'));
    take(1);
    return taken;
  }
};

/// The symbols that the addresses in .debug_line count from, by the position of each address.
std::map<std::uint64_t, Elf64_Sym> relocationsOfLines(const ElfView& cubin) {
  std::map<std::uint64_t, Elf64_Sym> symbols;
  const auto add = [&](std::uint64_t position, std::uint64_t info, std::int64_t addend) {
    if (ELF64_R_SYM(info) >= cubin.symbols().size()) return;
    symbols[position] = cubin.symbols()[ELF64_R_SYM(info)];
    symbols[position].st_value += static_cast<std::uint64_t>(addend);
  };
  for (const Elf64_Rel& one : ElfView::structsIn<Elf64_Rel>(cubin.section(".rel.debug_line")))
    add(one.r_offset, one.r_info, 0);
  for (const Elf64_Rela& one : ElfView::structsIn<Elf64_Rela>(cubin.section(".rela.debug_line")))
    add(one.r_offset, one.r_info, one.r_addend);
  return symbols;
}

}  // namespace

/// Runs one line program of DWARF 2 or 3, as ptxas writes them.
class CubinLines::Program {
 public:
  Program(CubinLines& lines, std::string_view section, const std::map<std::uint64_t, Elf64_Sym>& relocations)
      : lines_(lines), section_(section), relocations_(relocations) {}

  void run(DwarfBytes bytes) {
    if (bytes.fixed<std::uint16_t>() > 3) return;
    DwarfBytes header{bytes.take(bytes.fixed<std::uint32_t>())};
    const auto stride = header.fixed<std::uint8_t>();
    header.take(1);
    const auto lineBase = header.fixed<std::int8_t>();
    const auto lineRange = header.fixed<std::uint8_t>();
    const auto firstSpecial = header.fixed<std::uint8_t>();
    if (lineRange == 0 || firstSpecial == 0) return;
    const std::string_view operandCounts = header.take(firstSpecial - 1U);
    readFiles(header);
    while (!bytes.rest.empty()) {
      const auto opcode = bytes.fixed<std::uint8_t>();
      if (opcode >= firstSpecial) {
        state_.offset += static_cast<std::uint64_t>((opcode - firstSpecial) / lineRange * stride);
        state_.line += static_cast<std::uint64_t>(lineBase + (opcode - firstSpecial) % lineRange);
        addRow();
      } else if (opcode == 0) {
        runExtended({bytes.take(bytes.varying())});
      } else if (opcode == DW_LNS_copy) {
        addRow();
      } else if (opcode == DW_LNS_advance_pc) {
        state_.offset += bytes.varying() * stride;
      } else if (opcode == DW_LNS_advance_line) {
        state_.line += bytes.varying(true);
      } else if (opcode == DW_LNS_set_file) {
        state_.file = bytes.varying();
      } else if (opcode == DW_LNS_const_add_pc) {
        state_.offset += static_cast<std::uint64_t>((255 - firstSpecial) / lineRange * stride);
      } else if (opcode == DW_LNS_fixed_advance_pc) {
        state_.offset += bytes.fixed<std::uint16_t>();
      } else {
        for (auto count = ElfView::structAt<std::uint8_t>(operandCounts, opcode - 1U); count > 0; --count)
          bytes.varying();
      }
    }
  }

 private:
  using File = std::pair<const std::string, bool>;
  struct Row {
    Line line;
    bool isOwn = false;
  };
  /// Of the function that is being read.
  struct State {
    std::uint32_t section = 0;
    std::uint64_t offset = 0;
    std::uint64_t file = 1;
    std::uint64_t line = 1;
    /// The row of the call that this code was inlined for, counted from 1; or 0.
    std::uint64_t caller = 0;
    std::vector<Row> rows;
  };

  void readFiles(DwarfBytes header) {
    std::vector<std::string_view> folders{""};
    for (std::string_view folder = header.text(); !folder.empty(); folder = header.text()) folders.push_back(folder);
    for (std::string_view name = header.text(); !name.empty(); name = header.text()) {
      const std::uint64_t folder = header.varying();
      // The file's time and size follow.
      header.varying();
      header.varying();
      const std::string path =
          (std::filesystem::path(folder < folders.size() ? folders[folder] : "") / name).lexically_normal();
      const bool isOwn = parseFrame(sourceFrameText(path, 1, {})).owner != FrameOwner::Framework;
      files_.push_back(&*lines_.files_.try_emplace(path, isOwn).first);
    }
  }

  void runExtended(DwarfBytes bytes) {
    constexpr std::uint8_t kInlinedCall = 0x90;
    const auto opcode = bytes.fixed<std::uint8_t>();
    if (opcode == DW_LNE_end_sequence) {
      lines_.lines_.try_emplace({state_.section, state_.offset});
      state_ = {};
    } else if (opcode == DW_LNE_set_address) {
      const auto symbol = relocations_.find(static_cast<std::uint64_t>(bytes.rest.data() - section_.data()));
      if (symbol == relocations_.end()) return;
      state_.section = symbol->second.st_shndx;
      state_.offset = symbol->second.st_value + bytes.fixed<std::uint64_t>();
    } else if (opcode == kInlinedCall) {
      state_.caller = bytes.varying();
    }
  }

  void addRow() {
    constexpr std::uint64_t kMostLines = 1 << 30;
    Row row;
    if (state_.file - 1 < files_.size() && state_.line - 1 < kMostLines)
      row = {{files_[state_.file - 1]->first, static_cast<int>(state_.line)}, files_[state_.file - 1]->second};
    if (!row.isOwn && state_.caller - 1 < state_.rows.size()) row = state_.rows[state_.caller - 1];
    // Triton does not say where it has inlined its own functions, but they follow the line that calls them.
    if (!row.isOwn && state_.caller == 0 && !state_.rows.empty() && state_.rows.back().isOwn) row = state_.rows.back();
    state_.rows.push_back(row);
    lines_.lines_[{state_.section, state_.offset}] = row.line;
  }

  CubinLines& lines_;
  std::string_view section_;
  const std::map<std::uint64_t, Elf64_Sym>& relocations_;
  std::vector<const File*> files_;
  State state_;
};

CubinLines::CubinLines(const ElfView& cubin) {
  const std::string_view section = cubin.section(".debug_line");
  const std::map<std::uint64_t, Elf64_Sym> relocations = relocationsOfLines(cubin);
  for (DwarfBytes bytes{section}; !bytes.rest.empty();)
    Program(*this, section, relocations).run({bytes.take(bytes.fixed<std::uint32_t>())});
}

CubinLines::Line CubinLines::at(std::uint32_t section, std::uint64_t offset) const {
  const auto after = lines_.upper_bound({section, offset});
  return after != lines_.begin() && std::prev(after)->first.first == section ? std::prev(after)->second : Line();
}

}  // namespace warpline
