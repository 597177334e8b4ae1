#include "importers/nsys_report/report_facts.h"

#include <algorithm>
#include <charconv>

#include "importers/nsys_report/report_schema.h"
#include "timeline/base/time.h"

namespace warpline {
namespace {

using Cell = HeldTable::Cell;

/// No recording is older than 2001.
constexpr std::int64_t kEarliestEpochNs = 1'000'000'000'000'000'000;

Cell cellOf(std::optional<std::int64_t> number) { return number ? Cell(*number) : Cell(); }

void holdMessages(ReportFacts& facts, std::string_view name, const std::vector<std::string_view>& messages) {
  const ReportTable& schema = *findReportTable(name);
  HeldTable& table = facts.tables[name];
  table.columns.resize(schema.columns.size());
  std::ranges::transform(schema.columns, table.columns.begin(), &ReportColumn::name);
  Message message;
  for (const std::string_view bytes : messages) {
    message.parse(bytes);
    for (const ReportColumn& column : schema.columns) {
      Cell& cell = table.cells.emplace_back();
      if (message.has(column.field))
        cell = column.isText ? Cell(message.bytes(column.field)) : Cell(message.number(column.field));
    }
  }
}

/// Until 2025: offsets from the recording's clock, over two others, to that of the calendar.
std::optional<std::int64_t> wallClockByOffsets(std::string_view clocks) {
  std::map<std::pair<std::int64_t, std::int64_t>, std::uint64_t> offsets;
  for (const std::string_view bytes : repeated(clocks, 1)) {
    const Message entry(bytes);
    if (entry.bytes(6) != "Offset") continue;
    std::string_view text = entry.bytes(5);
    const bool isNegative = text.starts_with('-');
    text.remove_prefix(isNegative ? 1 : 0);
    std::uint64_t size = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), size).ec == std::errc())
      offsets[{entry.number(1), entry.number(2)}] = isNegative ? -size : size;
  }
  std::uint64_t sum = 0;
  for (const std::pair<std::int64_t, std::int64_t> step : {std::pair(7, 1), std::pair(1, 3), std::pair(3, 9)}) {
    if (!offsets.contains(step)) return std::nullopt;
    sum += offsets[step];
  }
  return static_cast<std::int64_t>(-sum);
}

/// Since 2026: one reading of the calendar's clock beside one of the recording's.
std::optional<std::int64_t> wallClockByReading(std::string_view conversion, std::int64_t start) {
  std::vector<std::int64_t> found;
  for (const std::string_view group : repeated(Message(conversion).bytes(2), 1)) {
    const std::vector<std::string_view> samples = repeated(group, 3);
    if (samples.size() != 1) continue;
    const Message sample(samples[0]);
    const Message readings(sample.bytes(1));
    const std::int64_t calendar = readings.number(1);
    const std::int64_t own = readings.number(2);
    if (sample.real(2) == 1 && calendar > kEarliestEpochNs && kAllTime.contains({calendar}) && own > 0 &&
        own < kEarliestEpochNs)
      found.push_back(calendar - own + start);
  }
  return found.size() == 1 ? std::optional(found[0]) : std::nullopt;
}

void holdSession(ReportFacts& facts, const ReportFile::Frames& frames) {
  const Message recording(frames.recording);
  const auto clockAt = [&](std::uint32_t field) {
    return recording.has(field) && kAllTime.contains({recording.number(field)}) ? std::optional(recording.number(field))
                                                                                : std::nullopt;
  };
  const std::optional<std::int64_t> start = clockAt(17);
  const std::optional<std::int64_t> end = clockAt(18);
  if (start && end && *end > *start) facts.length = *end - *start;
  std::optional<std::int64_t> wallClock = wallClockByOffsets(recording.bytes(16));
  if (!wallClock && start) wallClock = wallClockByReading(frames.timeConversion, *start);
  if (wallClock < kEarliestEpochNs) wallClock.reset();
  facts.tables["TARGET_INFO_SESSION_START_TIME"] = {{"utcEpochNs", "systemClockNs"},
                                                    {cellOf(wallClock), cellOf(start)}};
  facts.tables["ANALYSIS_DETAILS"] = {{"duration"}, {cellOf(facts.length)}};
  if (const std::string_view host = Message(recording.bytes(2)).bytes(9); !host.empty())
    facts.tables["TARGET_INFO_SYSTEM_ENV"] = {{"name", "value"}, {std::string_view("Hostname"), host}};
}

void holdTarget(ReportFacts& facts, std::string_view target) {
  for (const std::string_view machine : repeated(target, 1)) {
    const std::string_view devices = Message(machine).bytes(2);
    holdMessages(facts, "TARGET_INFO_GPU", repeated(devices, 7));
    holdMessages(facts, "TARGET_INFO_CUDA_DEVICE", repeated(devices, 9));
    holdMessages(facts, "TARGET_INFO_CUDA_GPU", repeated(devices, 1));
  }
  holdMessages(facts, "TARGET_INFO_CUDA_STREAM", repeated(target, 15));
  const std::vector<std::string_view> contexts = repeated(target, 14);
  holdMessages(facts, "TARGET_INFO_CUDA_CONTEXT_INFO", contexts);
  for (const std::string_view bytes : contexts) {
    const Message context(bytes);
    facts.contexts.push_back({context.number(4), context.number(6), context.number(5)});
  }
  std::ranges::sort(facts.contexts);
}

void holdMetrics(ReportFacts& facts, std::string_view counts, const std::vector<std::string_view>& strings) {
  constexpr std::uint64_t kMostGpus = 256;
  constexpr std::int64_t kLargestSample = 1 << 20;
  const auto textOf = [&](std::int64_t id) {
    return id >= 0 && id < std::ssize(strings) ? strings[id] : std::string_view();
  };
  std::optional<std::uint64_t> firstType;
  for (const std::string_view bytes : repeated(counts, 13)) {
    if (const Message source(bytes); textOf(source.number(3, -1)) == "GpuMetrics") firstType = source.number(1);
  }
  HeldTable& names = facts.tables["TARGET_INFO_GPU_METRICS"] = {{"typeId", "metricId", "metricName"}};
  for (const std::string_view bytes : repeated(counts, 14)) {
    const std::int64_t type = Message(bytes).number(1);
    const std::vector<std::string_view> columns = repeated(bytes, 3);
    if (!columns.empty() && (!firstType || static_cast<std::uint64_t>(type) - *firstType >= kMostGpus)) continue;
    MetricLayout& layout = facts.metricLayouts[type] = {};
    std::size_t total = 0;
    for (const std::string_view entry : columns) {
      const Message column(entry);
      const std::int64_t offset = column.number(2);
      const std::int64_t size = column.number(3);
      if (offset < 0 || offset > kLargestSample || size < 1 || size > 8) continue;
      names.cells.insert(names.cells.end(), {type, std::ssize(layout.metrics), textOf(column.number(1, -1))});
      layout.metrics.push_back({static_cast<std::size_t>(offset), static_cast<std::size_t>(size)});
      total += layout.metrics.back().bytes;
      layout.sampleBytes = std::max({layout.sampleBytes, static_cast<std::size_t>(offset + size), total});
    }
  }
}

/// A report has these for each process, where an export has them for each domain.
void holdPayloadLayouts(ReportFacts& facts, std::string_view layouts) {
  HeldTable table{{"globalPid", "schemaId", "idx", "type", "flags", "offset", "name"}};
  for (const std::string_view process : repeated(layouts, 3)) {
    const std::int64_t globalPid = Message(process).number(1);
    for (const std::string_view schema : repeated(process, 2)) {
      const std::int64_t id = Message(schema).number(1);
      std::int64_t position = 0;
      for (const std::string_view bytes : repeated(schema, 4)) {
        const Message entry(bytes);
        table.cells.insert(table.cells.end(), {globalPid, id, position++, entry.number(1), entry.number(2),
                                               entry.number(3), entry.bytes(7)});
      }
    }
  }
  facts.tables["NVTX_PAYLOAD_SCHEMA_ENTRIES"] = std::move(table);
}

}  // namespace

ReportFacts readReportFacts(const ReportFile::Frames& frames) {
  ReportFacts facts;
  const Message counts(frames.counts);
  const std::vector<std::string_view> strings = repeated(frames.strings, 1);
  const std::vector<std::string_view> threads = repeated(frames.threads, 1);
  facts.strings = std::ssize(strings);
  requireOfReport(facts.strings == counts.number(3), "it does not hold as many strings as it says");
  requireOfReport(std::ssize(threads) == counts.number(5), "it does not hold as many threads as it says");
  HeldTable& ids = facts.tables["StringIds"] = {{"id", "value"}};
  for (std::int64_t id = 0; id < facts.strings; ++id) ids.cells.insert(ids.cells.end(), {id, strings[id]});
  holdMessages(facts, "ThreadNames", threads);
  holdSession(facts, frames);
  holdTarget(facts, frames.target);
  holdMetrics(facts, frames.counts, strings);
  try {
    holdPayloadLayouts(facts, frames.layouts);
  } catch (const MalformedMessage&) {
    // They only add arguments to ranges, and payloads that are left without a layout are counted in a diagnostic.
  }
  std::erase_if(facts.tables, [](const auto& entry) { return entry.second.cells.empty(); });
  return facts;
}

}  // namespace warpline
