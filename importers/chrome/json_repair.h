#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

// The slow path for JSON that simdjson refuses: finds where one value ends, and repairs it if need be.

namespace warpline {

inline constexpr const char* kNotATrace = "No profiler writes that; check that the file is a trace.";

/// Passing one of these is an InputError. Real traces stay thousands of times below the sizes, and nest 4 deep.
inline constexpr int kDeepestJson = 512;
inline constexpr std::size_t kLongestJsonString = std::size_t{64} << 20;
inline constexpr std::size_t kLargestJsonValue = std::size_t{256} << 20;

enum class JsonState : std::uint8_t { Whole, Unfinished, Broken };

struct JsonExtent {
  JsonState state = JsonState::Broken;
  std::size_t length = 0;
};

/// Measures the value that `text` starts with. Bare words such as `inf`, and any escape, pass as they are.
[[nodiscard]] JsonExtent measureJson(std::string_view text);

/// Quotes keep a number from passing through a double.
enum class JsonNumbers : std::uint8_t { Kept, Quoted };

/// Appends a valid form of the value that `text` starts with. Repairs stray and missing quotes, raw control bytes, bad
/// UTF-8 and stray commas. If `text` ends first, all that is open is closed, and the state is Unfinished.
JsonExtent repairJson(std::string_view text, std::string& repaired, JsonNumbers numbers = JsonNumbers::Kept);

/// Removes a string's escapes. If one is invalid, the writer did not escape at all (as with Windows paths), so every
/// backslash is kept, and the result is false.
bool unescapeJson(std::string_view body, std::string& text);

[[nodiscard]] constexpr bool isJsonSpace(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }
/// The first position from `at` on that is no white space, or the text's size.
[[nodiscard]] std::size_t skipJsonSpace(std::string_view text, std::size_t at);
/// The key if `text` has `"key":` at `at`; else empty.
[[nodiscard]] std::string_view jsonKeyAt(std::string_view text, std::size_t at);
/// Whether it is the name of one of a trace event's own members.
[[nodiscard]] bool isEventKey(std::string_view key);

}  // namespace warpline
