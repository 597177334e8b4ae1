#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpline {

struct CppName;

/// One part of a qualified name: `sum<float>(int)` in `ns::sum<float>(int)::{lambda()#1}`.
struct CppNamePart {
  std::string identifier;
  std::vector<CppName> arguments;
  /// Counts from 1 within the enclosing function; 0 unless the part is a lambda.
  int lambda = 0;
};

/// A demangled function, type or constant, less its return type, parameters, qualifiers and anonymous namespaces.
struct CppName {
  std::vector<CppNamePart> parts;
};

/// Reads the spelling of the C++ demangler and that of Nsight Systems. Nothing if `text` is neither.
[[nodiscard]] std::optional<CppName> parseCppName(std::string_view text);

}  // namespace warpline
