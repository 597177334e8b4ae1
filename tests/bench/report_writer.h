#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace warpline::bench {

/// A protobuf message under construction.
class Proto {
 public:
  Proto() = default;
  explicit Proto(std::string_view bytes) : bytes_(bytes) {}

  Proto& number(std::uint32_t field, std::int64_t value);
  /// Consecutive fields from `first` on.
  Proto& numbers(std::uint32_t first, std::initializer_list<std::int64_t> values);
  Proto& real(std::uint32_t field, double value);
  Proto& text(std::uint32_t field, std::string_view value);
  Proto& message(std::uint32_t field, const Proto& value) { return text(field, value.bytes_); }

  [[nodiscard]] const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

/// Writes an Nsight Systems report, since other people's cannot be part of the project. It shares nothing with the
/// reader. Its members are the frames' messages, which a test may change at will.
struct ReportWriter {
  std::string version = "2025@3@2@474-253236389321v0";
  Proto recording;
  /// Follows the true counts, so a field that is given here replaces theirs.
  Proto counts;
  Proto strings;
  Proto threads;
  Proto target;
  Proto layouts;
  Proto timeConversion;
  std::vector<Proto> batches;
  std::size_t recordsPerBatch = 7000;
  std::size_t records = 0;
  std::int64_t stringCount = 0;

  /// Returns its id.
  std::int64_t addString(std::string_view text);
  void addEvent(std::int64_t type, std::uint32_t payloadField, const Proto& payload);
  void addSample(const Proto& sample);

  /// The whole file.
  [[nodiscard]] std::string pack() const;
};

}  // namespace warpline::bench
