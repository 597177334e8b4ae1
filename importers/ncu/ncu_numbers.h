#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace warpline {

/// One cell of Nsight Compute's CSV.
struct NcuValue {
  std::string metric;
  std::string unit;
  std::string text;
  std::size_t line = 0;
};

/// Reads the numbers of one file, which are written as its user's locale has them.
class NcuNumbers {
 public:
  /// Call for all values first. Those that can be read in only one way tell how to read the others.
  void learnFrom(const NcuValue& value);
  /// In nanoseconds, bytes, hertz or per second. Nothing for a text that is no number, such as n/a. Throws an
  /// InputError for a number that could be two, and for one that no GPU can have measured.
  [[nodiscard]] std::optional<double> read(const NcuValue& value) const;

 private:
  bool hasDecimalPoint_ = false;
  bool hasDecimalComma_ = false;
};

}  // namespace warpline
