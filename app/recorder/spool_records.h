#pragma once

#include <cstring>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "app/recorder/spool_format.h"

namespace warpline::spool {

/// Its texts are put apart by zeros.
template <typename Record>
void appendRecord(std::string& bytes, const Record& record, std::initializer_list<std::string_view> texts = {}) {
  std::size_t size = sizeof record + (texts.size() > 0 ? texts.size() - 1 : 0);
  for (const std::string_view text : texts) size += text.size();
  const Header header{Record::kType, static_cast<std::uint32_t>(size)};
  bytes.append(reinterpret_cast<const char*>(&header), sizeof header);
  bytes.append(reinterpret_cast<const char*>(&record), sizeof record);
  for (const std::string_view& text : texts) bytes.append(&text == texts.begin() ? 0 : 1, '\0').append(text);
}

/// As a spool has build ids.
[[nodiscard]] inline std::string hexadecimal(std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  for (const char byte : bytes) text += {kDigits[byte >> 4 & 15], kDigits[byte & 15]};
  return text;
}

/// One record as it lies in a spool.
struct RawRecord {
  std::uint32_t type = 0;
  std::string_view bytes;

  template <typename Record>
  [[nodiscard]] std::optional<Record> as() const {
    if (type != Record::kType || bytes.size() < sizeof(Record)) return std::nullopt;
    Record record;
    std::memcpy(&record, bytes.data(), sizeof record);
    return record;
  }

  /// All that follows a record for which as() has succeeded.
  template <typename Record>
  [[nodiscard]] std::string_view tail() const {
    return bytes.substr(sizeof(Record));
  }

  /// One of the texts after a record for which as() has succeeded; empty if there are fewer.
  template <typename Record>
  [[nodiscard]] std::string_view text(std::size_t number = 0) const {
    std::string_view rest = tail<Record>();
    for (; number > 0; --number) rest.remove_prefix(std::min(rest.find('\0'), rest.size() - 1) + 1);
    return rest.substr(0, rest.find('\0'));
  }
};

/// Takes the first record off `bytes`. Nothing at their end, and where the record is cut or zeroed.
[[nodiscard]] inline std::optional<RawRecord> takeRecord(std::string_view& bytes) {
  Header header;
  if (bytes.size() < sizeof header) return std::nullopt;
  std::memcpy(&header, bytes.data(), sizeof header);
  if (header.type == 0 || header.bytes > bytes.size() - sizeof header) return std::nullopt;
  const RawRecord record{header.type, bytes.substr(sizeof header, header.bytes)};
  bytes.remove_prefix(sizeof header + header.bytes);
  return record;
}

/// The settings with their texts.
struct Plan {
  Settings settings;
  std::string pattern;
  std::string host;
  std::string captureRange;
  CounterSettings counters;
  std::string measuredKernels;
  /// The nanoseconds that recording adds to a launch. It is measured last, and is in no settings file.
  std::int64_t launchCost = 0;

  [[nodiscard]] static std::optional<Plan> parse(std::string_view bytes) {
    const RawRecord record = takeRecord(bytes).value_or(RawRecord());
    const std::optional<Settings> settings = record.as<Settings>();
    if (!settings) return std::nullopt;
    const auto text = [&](std::size_t number) { return std::string(record.text<Settings>(number)); };
    Plan plan{*settings, text(0), text(1), text(2)};
    const RawRecord next = takeRecord(bytes).value_or(RawRecord());
    if (const std::optional<CounterSettings> counters = next.as<CounterSettings>()) {
      plan.counters = *counters;
      plan.measuredKernels = next.text<CounterSettings>();
    }
    return plan;
  }
};

}  // namespace warpline::spool
