#pragma once

#include <map>
#include <string>
#include <vector>

#include "app/recorder/elf_view.h"

namespace warpline {

/// The source lines of a cubin's code. libdw cannot read them: every function's table starts at address 0, and NVIDIA's
/// rows for inlined code count within their own function.
class CubinLines {
 public:
  struct Line {
    /// It looks into this object. Empty where the line is unknown.
    std::string_view file;
    int number = 0;

    friend auto operator<=>(const Line&, const Line&) = default;
  };

  explicit CubinLines(const ElfView& cubin);

  /// The innermost line at that offset of a section that is not of CUDA's or a framework's headers, if there is one.
  [[nodiscard]] Line at(std::uint32_t section, std::uint64_t offset) const;
  /// Whether a line is stated for just that offset. Otherwise the one before goes on.
  [[nodiscard]] bool startsAt(std::uint32_t section, std::uint64_t offset) const {
    return lines_.contains({section, offset});
  }

 private:
  class Program;

  /// Each with whether it is the user's own.
  std::map<std::string, bool> files_;
  /// By section and offset. A line holds up to the next.
  std::map<std::pair<std::uint32_t, std::uint64_t>, Line> lines_;
};

}  // namespace warpline
