#include <csetjmp>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "timeline/names/kernel_name.h"
#include "timeline/names/own_stack.h"

// Without this, the header declares a basename() that clashes with the C library's.
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

namespace warpline {
namespace {

/// A name can refer to its own parts, and so double its text with every few characters.
constexpr std::size_t kLongestDemangled = std::size_t{1} << 20;

struct DemangledText {
  std::string text;
  std::jmp_buf whenTooLong{};
};

// The demangler is C that allocates only on the stack, and a jump is the one way to stop it.
// NOLINTBEGIN(cert-err52-cpp)
void appendDemangled(const char* piece, std::size_t length, void* target) {
  DemangledText& output = *static_cast<DemangledText*>(target);
  if (output.text.size() + length > kLongestDemangled) std::longjmp(output.whenTooLong, 1);
  output.text.append(piece, length);
}

bool demangleInto(const char* symbol, DemangledText& output) {
  if (setjmp(output.whenTooLong) != 0) return false;
  return cplus_demangle_v3_callback(symbol, DMGL_PARAMS | DMGL_TYPES | DMGL_NO_RECURSE_LIMIT, appendDemangled,
                                    &output) != 0;
}
// NOLINTEND(cert-err52-cpp)

/// The demangler keeps a table on the stack with an entry for each pair of a template and a reference to a template's
/// parameter, and may count each of them twice. This is at least the size of that table.
double scopeTableBytes(std::string_view symbol) {
  constexpr double kBytesOfPair = 4 * 16;
  double templates = 0;
  double references = 0;
  char before = 0;
  for (const char c : symbol) {
    if (c == 'I' || c == 'J') ++templates;
    if ((before == 'R' || before == 'O') && (c == 'T' || c == 'S')) ++references;
    before = c;
  }
  return kBytesOfPair * templates * references;
}

}  // namespace

// Kernels have Itanium names on every system, which only some compilers' own libraries can read.
std::optional<std::string> demangle(std::string_view symbol) {
  if (!symbol.starts_with("_Z")) return std::nullopt;
  // The demangler may recurse for every character, so all but small names get a stack that is sized for the worst.
  constexpr double kStackPerCharacter = 1024;
  constexpr double kSmallStack = 1 << 19;
  constexpr double kSpareStack = 1 << 22;
  constexpr double kLargestStack = 1 << 28;
  const double stack = kStackPerCharacter * static_cast<double>(symbol.size()) + scopeTableBytes(symbol);
  if (stack > kLargestStack) return std::nullopt;
  const std::string terminated(symbol);
  DemangledText output;
  bool isRead = false;
  const auto read = [&] { isRead = demangleInto(terminated.c_str(), output); };
  if (stack <= kSmallStack) {
    read();
  } else if (!runOnOwnStack(static_cast<std::size_t>(stack + kSpareStack), read)) {
    return std::nullopt;
  }
  if (!isRead) return std::nullopt;
  return std::move(output.text);
}

}  // namespace warpline
