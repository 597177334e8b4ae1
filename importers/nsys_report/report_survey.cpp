#include "importers/nsys_report/report_survey.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "importers/common/ordered_workers.h"
#include "importers/nsys/export_numbers.h"
#include "importers/nsys/payload_layout.h"
#include "importers/nsys_report/packed_rows.h"
#include "importers/nsys_report/report_schema.h"
#include "timeline/base/number_parsing.h"
#include "timeline/base/time.h"

namespace warpline {
namespace {

/// Calls of these types, or of these classes, only say that tracing began or ended, or that a graph was made.
constexpr auto kMarkerTypes = std::to_array<std::int64_t>({47, 50, 78, 113, 131, 132, 133, 146, 149});
constexpr auto kMarkerClasses = std::to_array<std::int64_t>({6, 7, 8, 9, 10, 11, 18, 33, 34, 35, 36, 45, 46, 68, 69});
constexpr std::int64_t kJitClass = 102;

constexpr auto kTypeTitles = std::to_array<std::pair<std::int64_t, std::string_view>>({{97, "NVTX names of GPUs"},
                                                                                       {98, "NVTX names of contexts"},
                                                                                       {99, "NVTX names of streams"},
                                                                                       {119, "CPU page faults"},
                                                                                       {120, "GPU page faults"}});

/// Field 7 of a GPU activity says again what its details do.
constexpr auto kActivityKinds = std::to_array<std::pair<Activity, std::int64_t>>({{Activity::Kernel, 3},
                                                                                  {Activity::Copy, 1},
                                                                                  {Activity::Fill, 2},
                                                                                  {Activity::Wait, 5},
                                                                                  {Activity::EventRecord, 6},
                                                                                  {Activity::Graph, 7}});

struct RecordCounts {
  std::int64_t events = 0;
  std::int64_t samples = 0;
  std::int64_t kernels = 0;
  /// Those that lie outside the recording.
  std::int64_t strayKernels = 0;
};

std::string binaryDataOf(std::int64_t domain, std::string_view bytes) {
  try {
    const Message payload(bytes);
    return exportedPayload(domain, payload.number(1), payload.bytes(2));
  } catch (const MalformedMessage&) {
    // No export has confirmed this shape, so another is no reason to refuse. It is counted as one without a schema.
    return exportedPayload(domain, -1, {});
  }
}

std::int64_t cellOf(const ReportColumn& column, const ReportEvent& event, RowPacker& rows) {
  const Message& message = column.isDetail ? event.details() : event.record();
  if (!column.isText)
    return message.number(message.has(column.field) ? column.field : column.otherField, SqlRow::kNull);
  const bool isVacant = !message.has(column.field) || (column.otherField != 0 && message.bytes(column.field).empty());
  const std::uint32_t field = isVacant ? column.otherField : column.field;
  if (!message.has(field)) return SqlRow::kNull;
  if (column.name != "binaryData") return rows.keepText(message.bytes(field));
  return rows.keepText(binaryDataOf(event.record().number(13), message.bytes(field)));
}

class BatchSurveyor {
 public:
  BatchSurveyor(const ReportFile& file, const ReportFacts& facts) : file_(file), facts_(facts) {}

  void survey(const ReportFile::Block& batch) {
    const std::string_view message = file_.unpack(batch, buffers_);
    hasMetrics_ = hasCpuSamples_ = false;
    listRepeated(message, 1, records_);
    counts_.events += std::ssize(records_);
    for (const std::string_view bytes : records_) surveyEvent(bytes);
    listRepeated(message, 2, records_);
    counts_.samples += std::ssize(records_);
    for (const std::string_view bytes : records_) surveySample(bytes);
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      packed_[i].clear();
      if (!rows_[i].empty()) rows_[i].packInto(packed_[i], tables_[i].columns.size());
    }
  }

  /// Hands over the rows of the last batch, for the tables that have fewer than `most` in `counts`.
  void keepBatch(std::uint64_t number, std::int64_t most, std::vector<std::int64_t>& counts,
                 ReportSurvey& survey) const {
    if (hasMetrics_) survey.metricBatches.push_back(number);
    if (hasCpuSamples_) survey.cpuSampleBatches.push_back(number);
    for (std::size_t i = 0; i < packed_.size(); ++i) {
      const ByteSpan bytes = std::as_bytes(std::span(packed_[i]));
      if (bytes.empty() || counts[i] >= most) continue;
      counts[i] += static_cast<std::int64_t>(PackedRows(bytes.data(), 0).size());
      survey.piecesOfTable[i].push_back(survey.rows.size());
      survey.rows.append(bytes);
    }
  }

  /// Adds what all its batches have shown.
  void addTo(ReportSurvey& survey, RecordCounts& counts) const {
    for (const auto& [key, count] : unknown_) {
      if (const auto title = titleOf(key[0], static_cast<Payload>(key[1]), key[2])) survey.leftOut[*title] += count;
    }
    if (otherSamples_ > 0) survey.leftOut[{Problem::OnlyInExport, "samples other than GPU metrics"}] += otherSamples_;
    if (otherPayloads_ > 0) survey.leftOut[{Problem::OnlyInExport, "NVTX payloads"}] += otherPayloads_;
    survey.ranks.insert(ranks_.begin(), ranks_.end());
    counts = {counts.events + counts_.events, counts.samples + counts_.samples, counts.kernels + counts_.kernels,
              counts.strayKernels + counts_.strayKernels};
  }

 private:
  /// Nothing for records that no timeline would show.
  static std::optional<std::pair<Problem, std::string>> titleOf(std::int64_t type, Payload payload, std::int64_t kind) {
    if (payload == Payload::MappedFile) return std::nullopt;
    if (payload == Payload::GpuActivity)
      return std::pair(Problem::UnknownGpuRecords, fmt::format("GPU records of type {}", type));
    if (payload == Payload::Call) {
      if (std::ranges::count(kMarkerTypes, type) > 0 || std::ranges::count(kMarkerClasses, kind) > 0)
        return std::nullopt;
      if (kind == kJitClass) return std::pair(Problem::NotShown, "JIT compilations");
      return std::pair(Problem::OnlyInExport, fmt::format("calls of class {}", kind));
    }
    for (const auto& [known, title] : kTypeTitles) {
      if (type == known) return std::pair(Problem::OnlyInExport, std::string(title));
    }
    const bool wasGpuWork = type == 79 || type == 80 || type == 130 || type == 142;
    return std::pair(wasGpuWork ? Problem::UnknownGpuRecords : Problem::OnlyInExport,
                     fmt::format("events of type {}", type));
  }

  void surveyEvent(std::string_view bytes) {
    constexpr std::size_t kMostUnknownKinds = 4096;
    event_.open(bytes);
    if (event_.payload() == Payload::CpuSample) {
      hasCpuSamples_ = true;
      return;
    }
    const ReportTable* table = event_.readRecord();
    if (table == nullptr) {
      ++unknown_[{event_.type(), static_cast<std::int64_t>(event_.payload()), event_.kind()}];
      return requireOfReport(unknown_.size() < kMostUnknownKinds, "it has thousands of unknown kinds of events");
    }
    event_.readDetails();
    const Message& record = event_.record();
    record.requireTypes(table->own.numbers, table->own.texts);
    event_.details().requireTypes(table->details.numbers, table->details.texts);
    if (table->payload == Payload::GpuActivity) checkActivity();
    if (table->payload == Payload::Call && event_.kind() <= 1) {
      requireOfReport(record.hasAll(fieldSet({1, 2, 3, 6, 7, 13})), "a CUDA call lacks a field");
      requireOfReport(isString(record.number(7)), "a CUDA call's name is not among the strings");
    }
    if (table->payload == Payload::Nvtx) surveyNvtx();
    // A process may be listed again without its name.
    if (table->payload == Payload::Process && record.bytes(5).empty() && record.bytes(6).empty()) return;
    RowPacker& rows = rows_[static_cast<std::size_t>(table - tables_.data())];
    std::int64_t* cells = rows.addRow(table->columns.size());
    for (const ReportColumn& column : table->columns) *cells++ = cellOf(column, event_, rows);
  }

  void surveyNvtx() {
    constexpr std::string_view kRankPrefix = "MPI Rank ";
    const Message& record = event_.record();
    if (!record.bytes(8).empty() && !event_.details().has(7) && !event_.details().has(9)) ++otherPayloads_;
    if (record.number(1) != kThreadName || !record.bytes(7).starts_with(kRankPrefix)) return;
    if (const std::optional<std::int64_t> rank = parseWholeNumber(record.bytes(7).substr(kRankPrefix.size())))
      ranks_.insert(*rank);
  }

  [[nodiscard]] bool isString(std::int64_t id) const { return id >= 0 && id < facts_.strings; }

  void checkActivity() {
    const Message& record = event_.record();
    const auto activity = static_cast<Activity>(event_.kind());
    requireOfReport(record.hasAll(fieldSet({1, 2, 3, 4, 5, 6, 7, 8})), "a GPU record lacks a field");
    requireOfReport(std::ranges::count(kActivityKinds, std::pair(activity, record.number(7))) == 1,
                    "a GPU record's kind does not fit its details");
    requireOfReport((record.number(8) & kIdMask) == 0, "a GPU record names no process");
    if (activity == Activity::Wait)
      requireOfReport(event_.details().has(2) || event_.details().has(4), "a wait has no type");
    if (activity == Activity::Kernel) checkKernel(record, event_.details());
  }

  void checkKernel(const Message& record, const Message& kernel) {
    constexpr std::int64_t kMostThreads = 1024;
    constexpr std::int64_t kMostRegisters = 255;
    requireOfReport(kernel.hasAll(fieldSet({1, 2, 10, 11, 12, 13, 14, 15, 16, 17, 21})), "a kernel lacks a field");
    requireOfReport(isString(kernel.number(1)) && isString(kernel.number(2)) && isString(kernel.number(3)),
                    "a kernel's name is not among the strings");
    std::int64_t threads = 1;
    for (std::uint32_t axis = 0; axis < 3; ++axis) {
      requireOfReport(kernel.number(10 + axis) > 0, "a kernel's grid is empty");
      threads *= std::clamp<std::int64_t>(kernel.number(13 + axis), 0, kMostThreads + 1);
    }
    requireOfReport(threads > 0 && threads <= kMostThreads, "a kernel's block has no threads, or over 1,024");
    requireOfReport(kernel.number(21) >= 0 && kernel.number(21) <= kMostRegisters, "a kernel has over 255 registers");

    const std::array context{record.number(8) >> 24 & kIdMask, record.number(5), record.number(4)};
    const auto listed = std::ranges::lower_bound(facts_.contexts, std::array{context[0], context[1], std::int64_t{0}});
    const bool isListed = listed != facts_.contexts.end() && (*listed)[0] == context[0] && (*listed)[1] == context[1];
    requireOfReport(!isListed || std::ranges::binary_search(facts_.contexts, context),
                    "a kernel ran on another GPU than that of its context");

    const Duration start{record.number(1)};
    const bool isLate = facts_.length && start.ns > 0 && start - kSecond * 60 > Duration{*facts_.length};
    ++counts_.kernels;
    counts_.strayKernels += start < kSecond * -1 || isLate ? 1 : 0;
  }

  void surveySample(std::string_view bytes) {
    sample_.parse(bytes);
    const auto layout = facts_.metricLayouts.find(sample_.number(1));
    if (layout != facts_.metricLayouts.end()) sample_.requireTypes(fieldSet({2}), fieldSet({3}));
    if (layout == facts_.metricLayouts.end() || sample_.bytes(3).size() < layout->second.sampleBytes) {
      ++otherSamples_;
    } else if (!layout->second.metrics.empty()) {
      hasMetrics_ = true;
    }
  }

  const ReportFile& file_;
  const ReportFacts& facts_;
  ReportFile::Buffers buffers_;
  std::vector<std::string_view> records_;
  ReportEvent event_;
  Message sample_;
  std::span<const ReportTable> tables_ = reportTables();
  /// What the batch at hand has of each table.
  std::vector<RowPacker> rows_{tables_.size()};
  std::vector<std::string> packed_{tables_.size()};
  bool hasMetrics_ = false;
  bool hasCpuSamples_ = false;
  RecordCounts counts_;
  /// By type, payload and kind.
  std::map<std::array<std::int64_t, 3>, std::uint64_t> unknown_;
  std::uint64_t otherSamples_ = 0;
  std::uint64_t otherPayloads_ = 0;
  std::set<std::int64_t> ranks_;
};

}  // namespace

ReportSurvey surveyReport(const ReportFile& file, const ReportFacts& facts, Job& job,
                          std::optional<std::int64_t> firstRecords) {
  // The kernels of a report may come long after its first calls. This many batches take about half a second.
  constexpr std::size_t kBatchesOfStart = 300;
  const std::span<const ReportFile::Block> batches =
      std::span(file.batches())
          .first(firstRecords ? std::min(file.batches().size(), kBatchesOfStart) : file.batches().size());
  ReportSurvey survey;
  survey.piecesOfTable.resize(reportTables().size());
  std::vector<std::int64_t> rowCounts(reportTables().size());
  std::vector<BatchSurveyor> workers(std::clamp<std::size_t>(batches.size(), 1, workerCount()), {file, facts});
  std::vector<std::size_t> taken(workers.size());
  std::size_t next = 0;
  const auto commit = [&](std::size_t i) {
    workers[i].keepBatch(taken[i], firstRecords.value_or(std::numeric_limits<std::int64_t>::max()), rowCounts, survey);
    job.report(static_cast<double>(taken[i]) / static_cast<double>(batches.size()));
  };
  runOrdered(workers.size(), {.take = [&](std::size_t i) { return (taken[i] = next++) < batches.size(); },
                              .work = [&](std::size_t i) { workers[i].survey(batches[taken[i]]); },
                              .commit = commit});
  RecordCounts found;
  for (const BatchSurveyor& worker : workers) worker.addTo(survey, found);
  if (firstRecords) return survey;
  const Message counts(file.frames().counts);
  requireOfReport(found.events == counts.number(1), "it does not hold as many events as it says");
  requireOfReport(found.samples == counts.number(15), "it does not hold as many samples as it says");
  requireOfReport(found.strayKernels * 2 <= found.kernels, "most of its kernels lie outside the recording");
  return survey;
}

}  // namespace warpline
