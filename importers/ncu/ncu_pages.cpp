#include "importers/ncu/ncu_pages.h"

#include <algorithm>
#include <array>
#include <span>

#include "importers/common/csv_reader.h"
#include "timeline/base/errors.h"
#include "timeline/base/number_parsing.h"
#include "timeline/base/text.h"
#include "timeline/names/metric_names.h"

namespace warpline {
namespace {

constexpr std::string_view kKernelTitle = "kernel name";
constexpr std::string_view kSeparators = ",;\t|";
constexpr auto kDescribingTitles = std::to_array<std::string_view>(
    {"id", "process id", "process name", kKernelTitle, "context", "block size", "grid size", "device", "cc"});

struct NcuLabel {
  std::string_view label;
  std::string_view metric;
};

constexpr auto kNcuLabels = std::to_array<NcuLabel>({
    {"Duration", metric::kDuration},
    {"Achieved Occupancy", metric::kAchievedOccupancy},
    {"Theoretical Occupancy", metric::kTheoreticalOccupancy},
    {"Compute (SM) Throughput", metric::kCompute},
    {"Compute (SM) [%]", metric::kCompute},
    {"SM [%]", metric::kCompute},
    {"Memory [%]", metric::kMemory},
    {"DRAM Throughput", metric::kDram},
    {"SOL DRAM", metric::kDram},
    {"L1/TEX Cache Throughput", metric::kL1},
    {"L2 Cache Throughput", metric::kL2},
    {"SM Frequency", metric::kSmClock},
    {"Avg. Active Threads Per Warp", metric::kThreadsPerInstruction},
    {"Warp Cycles Per Issued Instruction", metric::kWarpLatency},
    {"Block Size", "launch__block_size"},
    {"Grid Size", "launch__grid_size"},
    {"Registers Per Thread", "launch__registers_per_thread"},
    {"Static Shared Memory Per Block", "launch__shared_mem_per_block_static"},
    {"Dynamic Shared Memory Per Block", "launch__shared_mem_per_block_dynamic"},
    {"Shared Memory Configuration Size", "launch__shared_mem_config_size"},
    {"# SMs", "launch__sm_count"},
});

std::string metricOfLabel(std::string_view label, std::string_view unit) {
  if (label == "Memory Throughput") return unit == "%" ? metric::kMemory : metric::kDramRate;
  const auto known = std::ranges::find(kNcuLabels, label, &NcuLabel::label);
  return std::string(known == kNcuLabels.end() ? label : known->metric);
}

class PageReader {
 public:
  void add(const CsvRecord& record) {
    std::vector<std::string> lower(record.fields.size());
    std::ranges::transform(record.fields, lower.begin(), [](const std::string& field) { return lowerCase(field); });
    if (std::ranges::count(lower, kKernelTitle) > 0) return beginPage(std::move(lower));
    if (field(record, kKernelTitle).empty()) {
      if (!isDetails() && units_.empty() && hasUnits(record)) units_ = record.fields;
    } else if (isDetails()) {
      addDetail(record);
    } else {
      addRaw(record);
    }
  }

  /// Whether a record starts with a launch's id, and ends before the last of its values.
  [[nodiscard]] bool isUnfinished(const CsvRecord& record) const {
    const std::size_t lastValue = isDetails() ? positionOf(valueTitle()) : keys_.size() - 1;
    return record.fields.size() <= lastValue && parseWholeNumber(record.fields[0]).has_value();
  }

  /// Whether the last launch of a details page has only the first few of the metrics that the one before it has.
  [[nodiscard]] bool lastLaunchStopsEarly() const {
    if (!isDetails() || positions_.size() < 2) return false;
    const std::vector<NcuValue>& last = launches_.back().values;
    const std::vector<NcuValue>& before = launches_[launches_.size() - 2].values;
    return last.size() < before.size() &&
           std::ranges::equal(last, std::span(before).first(last.size()), {}, &NcuValue::metric, &NcuValue::metric);
  }

  [[nodiscard]] std::vector<NcuLaunch> take() { return std::move(launches_); }

 private:
  [[nodiscard]] bool isDetails() const { return positionOf("metric name") < keys_.size(); }

  /// A summary for each kernel has an average in place of a value.
  [[nodiscard]] std::string_view valueTitle() const {
    return positionOf("metric value") < keys_.size() ? "metric value" : "average";
  }

  void beginPage(std::vector<std::string> keys) {
    keys_ = std::move(keys);
    units_.clear();
    positions_.clear();
  }

  [[nodiscard]] std::size_t positionOf(std::string_view key) const {
    return static_cast<std::size_t>(std::ranges::find(keys_, key) - keys_.begin());
  }

  [[nodiscard]] std::string field(const CsvRecord& record, std::string_view key) const {
    const std::size_t at = positionOf(key);
    return at < std::min(record.fields.size(), keys_.size()) ? record.fields[at] : "";
  }

  [[nodiscard]] bool hasUnits(const CsvRecord& record) const {
    // A line of the program's output is one field.
    for (std::size_t i = 1; i < std::min(keys_.size(), record.fields.size()); ++i) {
      if (contains(keys_[i], "__") && !record.fields[i].empty()) return true;
    }
    return false;
  }

  [[nodiscard]] NcuLaunch launchOf(const CsvRecord& record) const {
    NcuLaunch launch;
    for (const std::string_view title : kDescribingTitles) launch.columns.emplace(title, field(record, title));
    return launch;
  }

  void addDetail(const CsvRecord& record) {
    const std::string label = field(record, "metric name");
    if (label.empty()) return;
    const auto [position, isNew] =
        positions_.try_emplace({field(record, "id"), field(record, "process id"), field(record, kKernelTitle),
                                field(record, "grid size"), field(record, "block size")},
                               launches_.size());
    if (isNew) launches_.push_back(launchOf(record));
    const std::string unit = field(record, "metric unit");
    launches_[position->second].values.push_back(
        {metricOfLabel(label, unit), unit, field(record, valueTitle()), record.line});
  }

  void addRaw(const CsvRecord& record) {
    NcuLaunch& launch = launches_.emplace_back(launchOf(record));
    for (std::size_t i = 0; i < std::min(keys_.size(), record.fields.size()); ++i) {
      if (contains(keys_[i], "__"))
        launch.values.push_back({keys_[i], i < units_.size() ? units_[i] : "", record.fields[i], record.line});
    }
  }

  /// The titles in lower case.
  std::vector<std::string> keys_;
  std::vector<std::string> units_;
  std::map<std::array<std::string, 5>, std::size_t> positions_;
  std::vector<NcuLaunch> launches_;
};

/// The window saves a line for each figure, with its title and unit first and then a column for each launch.
bool startsTableOfWindow(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\""), text.size()));
  const std::size_t afterTitle = text.find_first_not_of("\" ", 2);
  const bool hasIds = afterTitle < text.size() && lowerCase(text.substr(0, 2)) == "id" &&
                      contains(kSeparators, text.substr(afterTitle, 1));
  constexpr std::size_t kLongestStart = 1 << 16;
  const std::string_view start = text.substr(0, kLongestStart);
  return hasIds && !containsIgnoringCase(start.substr(0, start.find_first_of("\r\n")), kKernelTitle) &&
         containsIgnoringCase(start, "api call id") && containsIgnoringCase(start, "function name");
}

std::vector<NcuLaunch> launchesInColumns(std::span<const CsvRecord> records) {
  // The later of two titles for one column wins.
  static constexpr auto kTitles =
      std::to_array<std::pair<std::string_view, std::string_view>>({{"function name", kKernelTitle},
                                                                    {"demangled name", kKernelTitle},
                                                                    {"mangled name", kKernelTitle},
                                                                    {"grid size", "grid size"},
                                                                    {"block size", "block size"}});
  std::vector<NcuLaunch> launches;
  std::size_t first = 0;
  for (const CsvRecord& record : records) {
    const std::string_view heading = record.fields[0];
    const std::size_t bracket = heading.ends_with(']') ? heading.rfind(" [") : std::string_view::npos;
    const std::string title(heading.substr(0, bracket));
    const std::string unit(
        bracket == std::string_view::npos ? "" : heading.substr(bracket + 2, heading.size() - bracket - 3));
    const std::string lower = lowerCase(title);
    if (lower == "id") {
      first = launches.size();
      launches.resize(first + record.fields.size() - 1);
    }
    for (std::size_t i = 1; i < record.fields.size() && first + i <= launches.size(); ++i) {
      NcuLaunch& launch = launches[first + i - 1];
      const std::string& text = record.fields[i];
      const auto column = std::ranges::find(kTitles, lower, [](const auto& entry) { return entry.first; });
      if (column != kTitles.end()) {
        if (lower != "demangled name" || !launch[kKernelTitle].starts_with("_Z"))
          launch.columns[std::string(column->second)] = text;
      } else if (const std::size_t close = text.find("] "); lower == "process" && close != std::string::npos) {
        launch.columns["process id"] = text.substr(1, close - 1);
        launch.columns["process name"] = text.substr(close + 2);
      } else if (contains(title, "__") && !contains(title, ":")) {
        // The number of a metric's instances follows it in braces.
        launch.values.push_back({title, unit, text.substr(0, text.find(" {")), record.line});
      }
    }
  }
  std::erase_if(launches, [](const NcuLaunch& launch) { return launch[kKernelTitle].empty(); });
  return launches;
}

}  // namespace

std::size_t findNcuHeader(std::string_view text) {
  for (std::size_t start = 0; start < text.size();) {
    const std::string_view line = text.substr(start, text.find_first_of("\r\n", start) - start);
    if (startsTableOfWindow(text.substr(start))) return start;
    if (containsIgnoringCase(line, kKernelTitle) && !contains(line, "\":") &&
        (containsIgnoringCase(line, "metric name") || containsIgnoringCase(line, "process id") || contains(line, "__")))
      return start;
    start += line.size() + 1;
  }
  return std::string_view::npos;
}

NcuPages readNcuPages(std::string_view text) {
  const std::size_t start = findNcuHeader(text);
  if (start == std::string_view::npos)
    throw InputError("It is the output of Nsight Compute, but has no CSV table of kernels.",
                     "Export one with: ncu --import REPORT.ncu-rep --csv --page raw");
  const std::string_view header = text.substr(start, text.find_first_of("\r\n", start) - start);
  const char separator =
      *std::ranges::max_element(kSeparators, {}, [header](char c) { return std::ranges::count(header, c); });
  const auto linesBefore =
      static_cast<std::size_t>(std::ranges::count(text.substr(0, start), contains(text, "\n") ? '\n' : '\r'));
  // A value that has lost its closing quote may have lost digits too.
  const std::size_t lastLine = text.find_last_of("\r\n") + 1;
  const bool endsInQuotes = lastLine > start && std::ranges::count(text.substr(lastLine), '"') % 2 == 1;
  if (endsInQuotes) text = text.substr(0, lastLine);
  PageReader reader;
  std::vector<CsvRecord> records = readCsv(text.substr(start), separator);
  for (CsvRecord& record : records) record.line += linesBefore;
  if (startsTableOfWindow(text.substr(start))) return {launchesInColumns(records), endsInQuotes};
  for (const CsvRecord& record : records) reader.add(record);
  const bool endsInRecord = lastLine < text.size() && reader.isUnfinished(records.back());
  const bool isCut = endsInQuotes || endsInRecord || reader.lastLaunchStopsEarly();
  return {reader.take(), isCut};
}

}  // namespace warpline
