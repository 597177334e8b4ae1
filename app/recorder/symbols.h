#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace warpline {

/// A place in a program's code. What is not known is empty, or 0.
struct CodePlace {
  std::string function;
  std::string file;
  int line = 0;
};

/// The names and lines of one program or library, from its own file and from debug files on this machine. Nothing is
/// fetched from a network.
class ModuleSymbols {
 public:
  /// A file that is gone, or whose build id is no longer `buildId`, has none.
  ModuleSymbols(const std::string& path, const std::string& buildId);
  ~ModuleSymbols();

  /// The call that returns to this address, and then each call that it was inlined into. Never empty.
  [[nodiscard]] std::vector<CodePlace> callsReturningTo(std::uint64_t address) const;

 private:
  struct Tables;
  std::unique_ptr<Tables> tables_;
};

}  // namespace warpline
