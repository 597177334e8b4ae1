#include "importers/nsys_report/report_tables.h"

#include <algorithm>
#include <cstring>

#include "importers/common/ordered_workers.h"
#include "importers/nsys/nvtx_payloads.h"
#include "importers/nsys_report/packed_rows.h"
#include "importers/nsys_report/report_cpu_samples.h"
#include "importers/nsys_report/report_schema.h"

namespace warpline {
namespace {

constexpr std::string_view kMetricTable = "GPU_METRICS";
constexpr auto kMetricColumns = std::to_array<std::string_view>({"typeId", "metricId", "timestamp", "value"});

/// For the tables that have decoders of their own. It is empty for the others.
std::vector<std::string_view> decodedColumnsOf(std::string_view table) {
  if (table == kMetricTable) return {kMetricColumns.begin(), kMetricColumns.end()};
  return columnsOfCpuSamples(table);
}

template <typename Names>
std::vector<std::size_t> positionsIn(const Names& columns, const std::vector<std::string>& chosen) {
  std::vector<std::size_t> positions;
  positions.reserve(chosen.size());
  for (const std::string& name : chosen)
    positions.push_back(static_cast<std::size_t>(std::ranges::find(columns, name) - columns.begin()));
  return positions;
}

void addNumber(RowBatch& rows, std::size_t column, std::int64_t number) {
  if (rows.typeOf(column) == '$') return rows.addText(std::to_string(number));
  rows.typeOf(column) == '%' ? rows.addReal(static_cast<double>(number)) : rows.add(number);
}

void addNumbers(RowBatch& rows, const std::vector<std::size_t>& positions, std::span<const std::int64_t> cells) {
  for (std::size_t i = 0; i < positions.size(); ++i)
    positions[i] < cells.size() ? addNumber(rows, i, cells[positions[i]]) : rows.add(SqlRow::kNull);
}

void addBytes(RowBatch& rows, std::size_t column, std::string_view bytes) {
  rows.typeOf(column) == '$' ? rows.addText(bytes) : rows.add(SqlRow::kNull);
}

void scanHeld(const HeldTable& table, std::string_view types, const std::vector<std::string>& names,
              const RowVisitor& visit) {
  const std::vector<std::size_t> positions = positionsIn(table.columns, names);
  RowBatch row;
  for (std::size_t first = 0; first < table.cells.size(); first += table.columns.size()) {
    row.begin(types);
    for (std::size_t i = 0; i < positions.size(); ++i) {
      const HeldTable::Cell* cell = positions[i] < table.columns.size() ? &table.cells[first + positions[i]] : nullptr;
      if (const auto* number = std::get_if<std::int64_t>(cell)) {
        addNumber(row, i, *number);
      } else if (const auto* text = std::get_if<std::string_view>(cell)) {
        addBytes(row, i, *text);
      } else {
        row.add(SqlRow::kNull);
      }
    }
    visit(row[0]);
  }
}

/// `chosen` are positions among the table's columns, or their number for one that it lacks.
void unpackRows(const PackedRows& packed, const ReportTable& table, const std::vector<std::size_t>& chosen,
                RowBatch& rows) {
  // Nearly all columns are plain numbers, which one tight loop copies.
  bool arePlain = true;
  for (std::size_t i = 0; i < chosen.size(); ++i)
    arePlain = arePlain && (chosen[i] >= table.columns.size() ||
                            (!table.columns[chosen[i]].isText && rows.typeOf(i) != '$' && rows.typeOf(i) != '%'));
  for (std::size_t row = 0; row < packed.size(); ++row) {
    if (arePlain) {
      std::int64_t* cells = rows.addRow();
      for (const std::size_t column : chosen) *cells++ = packed.cell(row, column);
      continue;
    }
    for (std::size_t i = 0; i < chosen.size(); ++i) {
      const std::int64_t cell = packed.cell(row, chosen[i]);
      if (cell == SqlRow::kNull) {
        rows.add(cell);
      } else if (table.columns[chosen[i]].isText) {
        addBytes(rows, i, packed.textAt(cell));
      } else {
        addNumber(rows, i, cell);
      }
    }
  }
}

void decodeSamples(std::string_view batch, const ReportFacts& facts, const std::vector<std::size_t>& positions,
                   RowBatch& rows) {
  Message sample;
  for (const std::string_view bytes : repeated(batch, 2)) {
    sample.parse(bytes);
    const auto layout = facts.metricLayouts.find(sample.number(1));
    if (layout == facts.metricLayouts.end() || sample.bytes(3).size() < layout->second.sampleBytes) continue;
    std::array<std::int64_t, kMetricColumns.size()> cells{layout->first, 0, sample.number(2, SqlRow::kNull)};
    for (const MetricLayout::Place& place : layout->second.metrics) {
      cells[3] = 0;
      std::memcpy(&cells[3], sample.bytes(3).data() + place.offset, place.bytes);
      addNumbers(rows, positions, cells);
      ++cells[1];
    }
  }
}

}  // namespace

ReportTables::ReportTables(const ReportFile& file, Job& job, std::optional<std::int64_t> firstRecords)
    : file_(file),
      job_(job),
      facts_(readReportFacts(file.frames())),
      survey_(surveyReport(file, facts_, job, firstRecords)) {
  if (!survey_.ranks.empty()) facts_.tables["MPI_RANKS"] = {{"rank"}, {survey_.ranks.begin(), survey_.ranks.end()}};
}

std::span<const std::uint64_t> ReportTables::piecesOf(std::string_view table) const {
  if (const ReportTable* schema = findReportTable(table))
    return survey_.piecesOfTable[static_cast<std::size_t>(schema - reportTables().data())];
  if (decodedColumnsOf(table).empty()) return {};
  return table == kMetricTable ? survey_.metricBatches : survey_.cpuSampleBatches;
}

bool ReportTables::has(std::string_view table) const {
  return facts_.tables.contains(table) || !piecesOf(table).empty();
}

bool ReportTables::has(std::string_view table, std::string_view column) const {
  if (const auto held = facts_.tables.find(table); held != facts_.tables.end())
    return std::ranges::count(held->second.columns, column) > 0;
  if (!has(table)) return false;
  const ReportTable* schema = findReportTable(table);
  return schema != nullptr ? schema->find(column) != nullptr : std::ranges::count(decodedColumnsOf(table), column) > 0;
}

std::vector<std::string> ReportTables::tables() const {
  std::vector<std::string> names;
  for (const auto& entry : facts_.tables) names.emplace_back(entry.first);
  for (const ReportTable& table : reportTables()) {
    if (!piecesOf(table.name).empty()) names.emplace_back(table.name);
  }
  if (has(kMetricTable)) names.emplace_back(kMetricTable);
  return names;
}

void ReportTables::expect(const std::vector<std::string>& tables) {
  for (const std::string& table : tables) expectedBatches_ += piecesOf(table).size();
}

void ReportTables::scan(std::string_view table, std::string_view columns, const RowVisitor& visit) {
  if (!has(table)) return;
  const Selection selection = select(table, columns);
  if (const auto held = facts_.tables.find(table); held != facts_.tables.end())
    return scanHeld(held->second, selection.types, selection.names, visit);
  if (findReportTable(table) == nullptr) {
    const std::vector<std::size_t> positions = positionsIn(decodedColumnsOf(table), selection.names);
    const auto decode = [&](std::uint64_t number, ReportFile::Buffers& buffers, RowBatch& rows) {
      const std::string_view batch = file_.unpack(file_.batches()[number], buffers);
      if (table == kMetricTable) return decodeSamples(batch, facts_, positions, rows);
      decodeCpuSamples(batch, table, [&](std::span<const std::int64_t> cells) { addNumbers(rows, positions, cells); });
    };
    return scanBatches(table, selection.types, decode, visit);
  }
  const ReportTable& schema = *findReportTable(table);
  std::vector<std::string_view> names(schema.columns.size());
  std::ranges::transform(schema.columns, names.begin(), &ReportColumn::name);
  const std::vector<std::size_t> chosen = positionsIn(names, selection.names);
  const std::byte* packed = survey_.rows.bytes().data();
  const auto decode = [&](std::uint64_t offset, ReportFile::Buffers& /*buffers*/, RowBatch& rows) {
    unpackRows(PackedRows(packed + offset, names.size()), schema, chosen, rows);
  };
  scanBatches(table, selection.types, decode, visit);
}

void ReportTables::scanBatches(std::string_view table, std::string_view types, const Decoder& decode,
                               const RowVisitor& visit) {
  struct Worker {
    std::size_t batch = 0;
    ReportFile::Buffers buffers;
    RowBatch rows;
  };
  const std::span<const std::uint64_t> batches = piecesOf(table);
  std::vector<Worker> workers(std::min(batches.size(), workerCount()));
  std::size_t next = 0;
  const auto work = [&](std::size_t i) {
    Worker& worker = workers[i];
    worker.rows.begin(types);
    decode(batches[worker.batch], worker.buffers, worker.rows);
  };
  const auto commit = [&](std::size_t i) {
    workers[i].rows.forEach(visit);
    if (expectedBatches_ == 0) return job_.throwIfCanceled();
    job_.report(static_cast<double>(++scannedBatches_) / static_cast<double>(expectedBatches_));
  };
  runOrdered(workers.size(), {.take = [&](std::size_t i) { return (workers[i].batch = next++) < batches.size(); },
                              .work = work,
                              .commit = commit});
}

}  // namespace warpline
