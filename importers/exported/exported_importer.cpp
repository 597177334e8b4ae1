#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>

#include "importers/common/cuda_names.h"
#include "importers/common/exported_format.h"
#include "importers/exported/exported_arguments.h"
#include "importers/importer.h"
#include "timeline/base/errors.h"
#include "timeline/base/text.h"

namespace warpline {
namespace {

/// The numbers in the column `file`, each with a name. There is one trace for each.
std::map<std::int64_t, std::string> exportedFiles(Database& database) {
  constexpr std::size_t kMostFiles = 65'536;
  std::map<std::int64_t, std::string> files;
  // The first release wrote no table `files`.
  for (const char* table : {"files", "gpus", "threads"}) {
    const bool hasNames = table == std::string_view("files");
    database.scan(table, "file $name", [&](const SqlRow& row) {
      if (!row.has(0)) return;
      files.try_emplace(row[0], hasNames && !row.text(1).empty() ? oneLine(toValidUtf8(row.text(1)), 400)
                                                                 : fmt::format("file {}", row[0]));
      if (files.size() > kMostFiles) throw InputError("It is an export of more than 65,536 traces.");
    });
  }
  return files;
}

/// The schema has no column for the clusters that fit the GPU at once, but a launch's waves follow from those.
std::int32_t activeClustersOf(const Launch& launch, double waves) {
  if (launch.cluster.volume() == 0 || waves <= 0) return 0;
  const double clusters =
      static_cast<double>(launch.grid.volume()) / static_cast<double>(launch.cluster.volume()) / waves;
  return clusters < std::numeric_limits<std::int32_t>::max() ? static_cast<std::int32_t>(std::lround(clusters)) : 0;
}

/// Reads one trace of a database that Warpline exported. docs/sql.md has its schema.
class ExportReader {
 public:
  /// `condition` picks its rows.
  ExportReader(Database& database, std::string condition, TraceBuilder& builder)
      : database_(database),
        condition_(std::move(condition)),
        builder_(builder),
        rows_(builder.rows()),
        names_(builder),
        arguments_(database, condition_, builder) {}

  void read() {
    readPlaces();
    readKernels();
    readCopies();
    for (const char* table : {"calls", "outer_calls"}) readCalls(table);
    for (const char* table : {"ranges", "outer_ranges"}) readRanges(table);
  }

 private:
  enum Column : std::uint8_t { kStart, kDuration, kId, kName, kProcess, kCorrelation, kOwn };
  enum WorkColumn : std::uint8_t { kGpu = kOwn, kContext, kStream, kWorkOwn };

  void scan(std::string_view table, std::string_view columns, const RowVisitor& visit) {
    database_.scanWhere(table, columns, database_.has(table, "file") ? condition_ : "1", visit);
  }

  void scanEvents(std::string_view table, std::string_view columns, const RowVisitor& visit) {
    scan(table, "start_ns duration_ns id $name process correlation " + std::string(columns), visit);
  }

  [[nodiscard]] RawEvent eventOf(const SqlRow& row, NameId name) const {
    const bool isTimed = kAllTime.contains({row[kStart]}) && kAllTime.contains({row[kDuration]});
    return {.start = {row[kStart]},
            .end = isTimed ? Time{row[kStart] + row[kDuration]} : kMissingTime,
            .name = name,
            .correlation = static_cast<std::uint32_t>(row.get(kCorrelation, 0)),
            .attributes = arguments_.of(row[kId])};
  }

  RowId process(const SqlRow& row, std::size_t column) {
    return rows_.process(row.get(column, kUnknown), row.get(column, kUnknown));
  }

  RowId stream(const SqlRow& row) {
    const RowId context = rows_.context(
        rows_.gpu(row.get(kGpu, kUnknown)),
        row.has(kProcess) || row.has(kCorrelation) ? process(row, kProcess) : RowId::None, row.get(kContext, kUnknown));
    return rows_.stream(context, row.get(kStream, kUnknown));
  }

  void noteRank(const SqlRow& row, std::size_t column) {
    if (row.has(column)) builder_.setRank(row.small(column, kUnknown));
  }

  void readPlaces() {
    scan("files", "rank world_size $host wall_clock_origin_ns", [this](const SqlRow& row) {
      noteRank(row, 0);
      builder_.setWorldSize(row.get(1, 0));
      if (row.has(2)) builder_.setHost(row.text(2));
      if (row.has(3)) builder_.setWallClock(row[3]);
    });
    scan("gpus", "gpu $name $compute_capability sms memory_bytes rank", [this](const SqlRow& row) {
      const RowId id = rows_.gpu(row.get(0, kUnknown));
      builder_.setLabel(id, row.text(1));
      Gpu& gpu = rows_.describe(id);
      const std::string_view capability = row.text(2);
      const char* dot = std::from_chars(capability.data(), capability.data() + capability.size(), gpu.major).ptr;
      if (dot != capability.data() + capability.size())
        std::from_chars(dot + 1, capability.data() + capability.size(), gpu.minor);
      gpu.smCount = row.small(3);
      gpu.memoryBytes = std::max<std::int64_t>(row[4], 0);
      noteRank(row, 5);
    });
    scan("threads", "process thread $name $process_name rank", [this](const SqlRow& row) {
      builder_.setLabel(process(row, 0), row.text(3));
      builder_.setLabel(rows_.thread(process(row, 0), row.get(1, kUnknown)), row.text(2));
      noteRank(row, 4);
    });
  }

  void readKernels() {
    const std::string_view columns =
        "gpu context stream grid_x grid_y grid_z block_x block_y block_z cluster_x cluster_y cluster_z registers "
        "shared_bytes dynamic_shared_bytes carveout_bytes local_bytes green_context_sms %waves";
    scanEvents("kernels", columns, [this](const SqlRow& row) {
      const RowId target = stream(row);
      Launch launch{.name = builder_.name(EventKind::Kernel, row.text(kName).empty() ? "(unnamed)" : row.text(kName)),
                    .gpu = rows_[target].gpu};
      std::size_t column = kWorkOwn;
      for (Dim3* size : {&launch.grid, &launch.block, &launch.cluster}) {
        for (std::int32_t* length : {&size->x, &size->y, &size->z}) *length = row.small(column++);
      }
      for (std::int32_t* number : {&launch.registers, &launch.sharedBytes, &launch.dynamicSharedBytes,
                                   &launch.carveOutBytes, &launch.localBytes, &launch.partitionSms})
        *number = row.small(column++, *number);
      launch.maxActiveClusters = activeClustersOf(launch, row.real(column));
      RawEvent kernel = eventOf(row, launch.name);
      kernel.detail = builder_.detail(launch);
      builder_.add(target, kernel);
    });
  }

  void readCopies() {
    scanEvents("copies", "gpu context stream $kind bytes $source_memory $target_memory", [this](const SqlRow& row) {
      RawEvent copy =
          eventOf(row, row.text(kWorkOwn) == "fill" ? names_.fill() : names_.copy(copyKindIn(row.text(kName))));
      copy.detail = builder_.detail(Transfer{.bytes = row.get(kWorkOwn + 1, kUnknown),
                                             .source = memoryKindIn(row.text(kWorkOwn + 2)),
                                             .target = memoryKindIn(row.text(kWorkOwn + 3))});
      builder_.add(stream(row), copy);
    });
  }

  void readCalls(std::string_view table) {
    scanEvents(table, "thread", [this](const SqlRow& row) {
      const RowId thread = rows_.thread(process(row, kProcess), row.get(kOwn, kUnknown));
      builder_.add(rows_.track(thread, RowKind::Calls), eventOf(row, builder_.name(EventKind::Call, row.text(kName))));
    });
  }

  void readRanges(std::string_view table) {
    scanEvents(table, "thread $kind $short_name", [this](const SqlRow& row) {
      const RowId owner = row.has(kOwn) ? rows_.thread(process(row, kProcess), row[kOwn]) : process(row, kProcess);
      const std::string_view kind = row.text(kOwn + 1);
      const std::string_view name = row.text(kName);
      const auto add = [&](RowKind track, NameId id, NameId label = NameId::None) {
        builder_.add(rows_.track(owner, track, label), eventOf(row, id));
      };
      if (kind == "operator") return add(RowKind::Operators, builder_.name(EventKind::Operator, name));
      if (kind == "python") return add(RowKind::Python, builder_.name(EventKind::PythonFrame, name));
      if (kind == "mark") return add(RowKind::Marks, builder_.name(EventKind::Mark, name));
      // The full name of a library's range has its domain in front, and the short one does not.
      const std::string tail = ":" + std::string(row.text(kOwn + 2));
      const std::string_view domain =
          name.ends_with(tail) && tail.size() > 1 ? name.substr(0, name.size() - tail.size()) : "";
      if (domain.empty()) return add(RowKind::Ranges, names_.range({}, name));
      add(RowKind::Ranges, names_.range(domain, row.text(kOwn + 2)), builder_.label(domain));
    });
  }

  Database& database_;
  std::string condition_;
  TraceBuilder& builder_;
  RowTree& rows_;
  CudaNames names_;
  ExportedArguments arguments_;
};

bool isWarplineExport(TraceFile& file) {
  const Database* database = file.database();
  return database != nullptr && database->has("kernels", "start_ns") && database->has("kernels", "duration_ns") &&
         database->has("gpus");
}

void importExport(TraceFile& file, TraceBuilder& builder) {
  Database& database = *file.database();
  const std::map<std::int64_t, std::string> files = exportedFiles(database);
  const std::string condition =
      files.size() < 2
          ? "1"
          : fmt::format("file = {}", std::next(files.begin(), static_cast<std::ptrdiff_t>(file.member()))->first);
  file.beginReading();
  database.expect({"kernels", "copies", "calls", "ranges", "arguments"});
  ExportReader(database, condition, builder).read();
}

std::vector<std::string> exportedNames(TraceFile& file) {
  std::vector<std::string> names;
  for (auto& [number, name] : exportedFiles(*file.database())) names.push_back(std::move(name));
  return names.size() < 2 ? std::vector<std::string>() : names;
}

}  // namespace

Importer warplineExportImporter() { return {kExportedFormat, {}, isWarplineExport, importExport, exportedNames}; }

}  // namespace warpline
