#include "app/recorder/symbols.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <span>

#include "app/recorder/spool_records.h"
#include "timeline/names/kernel_name.h"

namespace warpline {
namespace {

template <typename Item>
struct CodeRange {
  std::uint64_t start;
  std::uint64_t end;
  Item item;
};

template <typename Item>
const Item* itemAt(const std::vector<CodeRange<Item>>& ranges, std::uint64_t address) {
  const auto after = std::ranges::upper_bound(ranges, address, {}, &CodeRange<Item>::start);
  return after != ranges.begin() && address < (after - 1)->end ? &(after - 1)->item : nullptr;
}

std::string readableName(const char* symbol) {
  if (symbol == nullptr) return {};
  // A lambda's debug entry has no other name.
  if (symbol == std::string_view("operator()")) return "lambda";
  // A symbol of the C library may end in its version.
  const std::string name(symbol, std::strcspn(symbol, "@"));
  return frameFunctionName(demangle(name).value_or(name));
}

std::string functionOf(Dwarf_Die& die) {
  for (const unsigned key : {DW_AT_linkage_name, DW_AT_name}) {
    Dwarf_Attribute attribute;
    if (const char* name = dwarf_formstring(dwarf_attr_integrate(&die, key, &attribute))) return readableName(name);
  }
  return {};
}

Dwarf_Word numberIn(Dwarf_Die& die, unsigned key) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr(&die, key, &attribute), &number);
  return number;
}

std::string pathIn(Dwarf_Die& unit, const char* file) {
  Dwarf_Attribute attribute;
  const char* folder = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
  if (file == nullptr) return {};
  // The path may already begin with the folder, if that is relative too.
  const bool isWhole = folder == nullptr || std::string_view(file).starts_with(folder);
  return (std::filesystem::path(isWhole ? "" : folder) / file).lexically_normal();
}

/// The functions whose code lies at an address, outermost first. A lambda is described within the function that
/// declares it but has code of its own, so the search goes through functions that do not hold the address too.
bool findScopes(Dwarf_Die parent, Dwarf_Addr address, std::vector<Dwarf_Die>& scopes) {
  Dwarf_Die die;
  for (int status = dwarf_child(&parent, &die); status == 0; status = dwarf_siblingof(&die, &die)) {
    const int tag = dwarf_tag(&die);
    if ((tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) && dwarf_haspc(&die, address) > 0) {
      scopes.push_back(die);
      findScopes(die, address, scopes);
      return true;
    }
    if (tag != DW_TAG_inlined_subroutine && findScopes(die, address, scopes)) return true;
  }
  return false;
}

}  // namespace

struct ModuleSymbols::Tables {
  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session{nullptr, dwfl_end};
  /// Sorted. The library's own lookups take linear time, and miss Clang's units.
  std::vector<CodeRange<const char*>> functions;
  std::vector<CodeRange<Dwarf_Die>> units;
  Dwarf_Addr bias = 0;
};

ModuleSymbols::ModuleSymbols(const std::string& path, const std::string& buildId)
    : tables_(std::make_unique<Tables>()) {
  static constexpr Dwfl_Callbacks kCallbacks{dwfl_build_id_find_elf, dwfl_standard_find_debuginfo,
                                             dwfl_offline_section_address};
  // With this, libdw would ask servers for debug files.
  ::unsetenv("DEBUGINFOD_URLS");
  tables_->session.reset(dwfl_begin(&kCallbacks));
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return;
  Dwfl_Module* module = dwfl_report_elf(tables_->session.get(), path.c_str(), path.c_str(), -1, 0, true);
  dwfl_report_end(tables_->session.get(), nullptr, nullptr);
  GElf_Addr unused = 0;
  if (module == nullptr || dwfl_module_getelf(module, &unused) == nullptr) return;
  const unsigned char* bits = nullptr;
  const int length = std::max(dwfl_module_build_id(module, &bits, &unused), 0);
  if (spool::hexadecimal({reinterpret_cast<const char*>(bits), static_cast<std::size_t>(length)}) != buildId) return;

  for (int i = 0, count = dwfl_module_getsymtab(module); i < count; ++i) {
    GElf_Sym symbol;
    GElf_Addr start = 0;
    const char* name = dwfl_module_getsym_info(module, i, &symbol, &start, nullptr, nullptr, nullptr);
    if (name != nullptr && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size > 0)
      tables_->functions.push_back({start, start + symbol.st_size, name});
  }
  for (Dwarf_Die* unit = nullptr; (unit = dwfl_module_nextcu(module, unit, &tables_->bias)) != nullptr;) {
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    for (std::ptrdiff_t next = 0; (next = dwarf_ranges(unit, next, &unused, &start, &end)) > 0;)
      tables_->units.push_back({start, end, *unit});
  }
  std::ranges::stable_sort(tables_->functions, {}, &CodeRange<const char*>::start);
  std::ranges::stable_sort(tables_->units, {}, &CodeRange<Dwarf_Die>::start);
}

ModuleSymbols::~ModuleSymbols() = default;

std::vector<CodePlace> ModuleSymbols::callsReturningTo(std::uint64_t address) const {
  // The address itself may belong to the next line.
  const std::uint64_t call = address - 1;
  std::vector<CodePlace> places(1);
  if (const Dwarf_Die* found = itemAt(tables_->units, call - tables_->bias)) {
    Dwarf_Die unit = *found;
    if (Dwarf_Line* line = dwarf_getsrc_die(&unit, call - tables_->bias)) {
      places[0].file = pathIn(unit, dwarf_linesrc(line, nullptr, nullptr));
      dwarf_lineno(line, &places[0].line);
    }
    Dwarf_Files* files = nullptr;
    dwarf_getsrcfiles(&unit, &files, nullptr);
    std::vector<Dwarf_Die> scopes;
    findScopes(unit, call - tables_->bias, scopes);
    for (auto scope = scopes.rbegin(); scope != scopes.rend(); ++scope) {
      places.back().function = functionOf(*scope);
      if (dwarf_tag(&*scope) != DW_TAG_inlined_subroutine) break;
      places.push_back({{},
                        pathIn(unit, dwarf_filesrc(files, numberIn(*scope, DW_AT_call_file), nullptr, nullptr)),
                        static_cast<int>(numberIn(*scope, DW_AT_call_line))});
    }
  }
  // The symbol has the function's namespaces, which its debug entry may lack.
  if (const char* const* symbol = itemAt(tables_->functions, call)) places.back().function = readableName(*symbol);
  return places;
}

}  // namespace warpline
