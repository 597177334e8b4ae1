#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "importers/sqlite/string_table.h"
#include "importers/sqlite/table_source.h"

namespace warpline {

/// The stacks in one table of an export. Those of Warpline's recordings have files and lines too.
class CallChains {
 public:
  enum class Use : std::uint8_t { Calls, Samples };

  CallChains(TableSource& source, const StringTable& strings, Use use);

  [[nodiscard]] bool empty() const { return chains_.empty(); }
  /// Appends the attribute, if there is a chain with that id.
  void append(std::string& packed, std::int64_t id) const;

  /// The numbers of a chain's frames, innermost first. It is empty for an unknown id.
  [[nodiscard]] std::span<const std::uint32_t> framesOf(std::int64_t id) const;
  [[nodiscard]] const std::string& textOf(std::uint32_t frame) const { return frames_[frame]; }

 private:
  std::vector<std::string> frames_;
  std::unordered_map<std::int64_t, std::vector<std::uint32_t>> chains_;
};

}  // namespace warpline
