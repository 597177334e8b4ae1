#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "importers/common/cuda_names.h"
#include "importers/common/text_source.h"
#include "importers/importer.h"
#include "importers/ncu/ncu_pages.h"
#include "timeline/base/errors.h"
#include "timeline/base/number_parsing.h"
#include "timeline/base/text.h"
#include "timeline/names/kernel_name.h"
#include "timeline/names/metric_names.h"
#include "timeline/store/packed_attributes.h"

namespace warpline {
namespace {

using Numbers = std::map<std::string_view, double>;

std::int32_t wholeOf(const Numbers& numbers, std::string_view name, std::int32_t fallback = kUnknown) {
  const auto found = numbers.find(name);
  return found != numbers.end() && found->second >= 0 && found->second < 2e9
             ? static_cast<std::int32_t>(std::lround(found->second))
             : fallback;
}

/// A size in kilobytes has two decimals. Nearly all are multiples of 16 bytes, and those come out exactly.
std::int32_t bytesOf(const Numbers& numbers, std::string_view name) {
  const std::int32_t bytes = wholeOf(numbers, name);
  return bytes >= 1000 && bytes % 10 == 0 && std::abs((bytes + 8) / 16 * 16 - bytes) <= 5 ? (bytes + 8) / 16 * 16
                                                                                          : bytes;
}

/// The runs of digits in "(128, 1, 1)" or "9.0".
std::vector<std::int32_t> digitRunsIn(std::string text) {
  std::ranges::replace_if(
      text, [](char c) { return c < '0' || c > '9'; }, ' ');
  std::vector<std::int32_t> numbers;
  for (const std::string_view run : split(text, ' ')) {
    if (!run.empty())
      numbers.push_back(
          static_cast<std::int32_t>(std::min<std::int64_t>(parseWholeNumber(run).value_or(0), 0x7FFFFFFF)));
  }
  return numbers;
}

/// Older files have only the product.
Dim3 sizeOf(std::string_view column, const Numbers& numbers, const std::string& prefix) {
  if (const std::vector<std::int32_t> parts = digitRunsIn(std::string(column)); parts.size() == 3)
    return {parts[0], parts[1], parts[2]};
  return {wholeOf(numbers, prefix + "_dim_x", wholeOf(numbers, prefix + "_size", 0)),
          wholeOf(numbers, prefix + "_dim_y", 1), wholeOf(numbers, prefix + "_dim_z", 1)};
}

class NcuReader {
 public:
  explicit NcuReader(TraceBuilder& builder) : builder_(builder), rows_(builder.rows()) {}

  void add(const NcuLaunch& launch, const NcuNumbers& reader) {
    Numbers numbers;
    std::string packed;
    for (const NcuValue& value : launch.values) {
      const std::optional<double> number = reader.read(value);
      if (!number && !value.unit.empty() && !value.text.empty() && lowerCase(value.text) != "n/a")
        builder_.report(Problem::NotFinite, value.metric + ": " + value.text);
      if (!number || !numbers.emplace(value.metric, *number).second) continue;
      const bool describesMachine =
          std::ranges::any_of(std::array{"device__", "nvlink__", "numa__", "c2clink__", "profiler__"},
                              [&](const char* start) { return value.metric.starts_with(start); });
      if (!describesMachine) appendAttribute(packed, {value.metric, fmt::format("{}", *number), Notation::Json});
    }
    const RowId gpu = gpuOf(launch, numbers);
    const std::int64_t pid = parseWholeNumber(launch["process id"]).value_or(kUnknown);
    const RowId process = rows_.process(pid, pid);
    builder_.setLabel(process, launch["process name"]);
    const std::string name = demangle(launch["kernel name"]).value_or(std::string(launch["kernel name"]));
    const std::int32_t dynamicBytes = bytesOf(numbers, "launch__shared_mem_per_block_dynamic");
    const Launch shape{
        .name = builder_.name(EventKind::Kernel, name),
        .gpu = rows_[gpu].gpu,
        .grid = sizeOf(launch["grid size"], numbers, "launch__grid"),
        .block = sizeOf(launch["block size"], numbers, "launch__block"),
        .registers = wholeOf(numbers, "launch__registers_per_thread"),
        .sharedBytes = totalSharedBytes(bytesOf(numbers, "launch__shared_mem_per_block_static"), dynamicBytes),
        .dynamicSharedBytes = dynamicBytes,
        .carveOutBytes = bytesOf(numbers, "launch__shared_mem_config_size")};
    constexpr double kLongest = 1e13;
    const auto duration = numbers.find(metric::kDuration);
    const Duration length =
        duration == numbers.end() ? kMicrosecond : Duration{std::llround(std::clamp(duration->second, 1.0, kLongest))};
    const RowId context = rows_.context(gpu, process, parseWholeNumber(launch["context"]).value_or(kUnknown));
    builder_.add(rows_.track(context, RowKind::MeasuredLaunches),
                 {.start = end_,
                  .end = end_ + length,
                  .name = builder_.name(EventKind::MeasuredLaunch, name),
                  .detail = builder_.detail(shape),
                  .attributes = builder_.attributes(packed)});
    end_ = end_ + length;
  }

 private:
  RowId gpuOf(const NcuLaunch& launch, const Numbers& numbers) {
    const RowId row = rows_.gpu(parseWholeNumber(launch["device"]).value_or(0));
    Gpu& gpu = rows_.describe(row);
    // A spreadsheet makes 9 of 9.0.
    const std::vector<std::int32_t> capability = digitRunsIn(std::string(launch["cc"]));
    gpu.major =
        wholeOf(numbers, "device__attribute_compute_capability_major", capability.empty() ? gpu.major : capability[0]);
    gpu.minor = wholeOf(numbers, "device__attribute_compute_capability_minor",
                        capability.size() < 2 ? gpu.minor : std::to_string(capability[1])[0] - '0');
    gpu.smCount =
        wholeOf(numbers, "launch__sm_count", wholeOf(numbers, "device__attribute_multiprocessor_count", gpu.smCount));
    if (const auto name = std::ranges::find(launch.values, "device__attribute_display_name", &NcuValue::metric);
        name != launch.values.end())
      builder_.setLabel(row, name->text);
    return row;
  }

  TraceBuilder& builder_;
  RowTree& rows_;
  Time end_;
};

bool isNcuCsv(TraceFile& file) {
  const std::string_view head = file.head();
  return !contains(head, std::string_view("\0", 1)) && (findNcuHeader(head) != std::string_view::npos ||
                                                        head.starts_with("==PROF==") || contains(head, "\n==PROF== "));
}

void importNcuCsv(TraceFile& file, TraceBuilder& builder) {
  constexpr std::size_t kLargestText = std::size_t{1} << 30;
  file.beginReading();
  TextSource source(file.path());
  std::string text;
  while (source.read(text, std::size_t{1} << 20)) {
    file.job().report(source.bytes().progress());
    if (text.size() > kLargestText)
      throw InputError("It is a CSV file of more than 1 GiB.", "Export fewer launches, with ncu --launch-count.");
  }
  if (const std::optional<Problem> problem = source.bytes().problem()) builder.report(*problem);
  const NcuPages pages = readNcuPages(text);
  if (pages.isCut) builder.report(Problem::CutShort);
  const std::vector<NcuLaunch>& launches = pages.launches;
  if (launches.empty())
    throw InputError("It is a CSV file of Nsight Compute with no launch in it.",
                     "Check that ncu has profiled a kernel.");
  NcuNumbers numbers;
  for (const NcuLaunch& launch : launches) {
    for (const NcuValue& value : launch.values) numbers.learnFrom(value);
  }
  NcuReader reader(builder);
  for (const NcuLaunch& launch : launches) reader.add(launch, numbers);
  builder.report(Problem::NoTimeline);
}

}  // namespace

// A folder's CSV files are seldom these, so it has no ending.
Importer ncuCsvImporter() {
  return {{.key = "ncu", .keepsTimes = true, .namesProcesses = true}, {}, isNcuCsv, importNcuCsv};
}

}  // namespace warpline
