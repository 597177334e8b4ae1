#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <map>

#include "importers/common/cuda_names.h"
#include "importers/exported/exported_details.h"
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
        arguments_(database, condition_, builder),
        details_(database, condition_, builder) {}

  void read() {
    readFacts();
    if (!details_.hasRows()) readPlaces();
    readKernels();
    readCopies();
    for (const char* table : {"calls", "outer_calls"}) readCalls(table);
    for (const char* table : {"ranges", "outer_ranges"}) readRanges(table);
    details_.readRest(arguments_);
  }

 private:
  enum Column : std::uint8_t { kId = kExportedId, kName, kProcess, kCorrelation, kOwn };
  enum WorkColumn : std::uint8_t { kGpu = kOwn, kContext, kStream, kWorkOwn };

  void scan(std::string_view table, std::string_view columns, const RowVisitor& visit) {
    database_.scanWhere(table, columns, database_.has(table, "file") ? condition_ : "1", visit);
  }

  void scanEvents(std::string_view table, std::string_view columns, const RowVisitor& visit) {
    scan(table, "start_ns duration_ns id $name process correlation " + std::string(columns), visit);
  }

  [[nodiscard]] RawEvent eventOf(const SqlRow& row, NameId name) const {
    RawEvent event = exportedEvent(row, name, arguments_);
    event.correlation = static_cast<std::uint32_t>(row.get(kCorrelation, 0));
    return event;
  }

  RowId process(const SqlRow& row, std::size_t column) {
    return rows_.process(row.get(column, kUnknown), row.get(column, kUnknown));
  }

  RowId stream(const SqlRow& row) {
    if (const std::optional<RowId> given = details_.rowOf(row[kId], RowKind::Stream)) return *given;
    const RowId context = rows_.context(
        rows_.gpu(row.get(kGpu, kUnknown)),
        row.has(kProcess) || row.has(kCorrelation) ? process(row, kProcess) : RowId::None, row.get(kContext, kUnknown));
    return rows_.stream(context, row.get(kStream, kUnknown));
  }

  void noteRank(const SqlRow& row, std::size_t column) {
    if (row.has(column)) builder_.setRank(row.small(column, kUnknown));
  }

  void readFacts() {
    builder_.markAsExport(0);
    scan("files", "rank world_size $host wall_clock_origin_ns launch_cost_ns $source_id", [this](const SqlRow& row) {
      noteRank(row, 0);
      builder_.setWorldSize(row.get(1, 0));
      if (row.has(2)) builder_.setHost(row.text(2));
      if (row.has(3)) builder_.setWallClock(row[3]);
      builder_.setLaunchCost({row.small(4)});
      builder_.markAsExport(std::strtoull(std::string(row.text(5)).c_str(), nullptr, 16));
    });
  }

  /// From the schema's own tables, for an export that has no others.
  void readPlaces() {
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

  static Launch launchIn(const SqlRow& kernel) {
    constexpr std::size_t kNumbersInSchema = 15;
    Launch launch;
    const auto numbers = numbersOfLaunch(launch);
    for (std::size_t i = 0; i < kNumbersInSchema; ++i) *numbers.at(i) = kernel.small(kWorkOwn + i, *numbers.at(i));
    launch.maxActiveClusters = activeClustersOf(launch, kernel.real(kWorkOwn + kNumbersInSchema));
    return launch;
  }

  void readKernels() {
    const std::string_view columns =
        "gpu context stream grid_x grid_y grid_z block_x block_y block_z cluster_x cluster_y cluster_z registers "
        "shared_bytes dynamic_shared_bytes carveout_bytes local_bytes green_context_sms %waves";
    scanEvents("kernels", columns, [this](const SqlRow& row) {
      const RowId target = stream(row);
      const std::optional<Launch> detailed = details_.launchOf(row[kId]);
      Launch launch = detailed ? *detailed : launchIn(row);
      launch.name = builder_.name(EventKind::Kernel, row.text(kName).empty() ? "(unnamed)" : row.text(kName));
      launch.gpu = rows_[target].gpu;
      RawEvent kernel = eventOf(row, launch.name);
      kernel.detail = builder_.detail(launch);
      builder_.add(target, kernel);
    });
  }

  void readCopies() {
    scanEvents("copies", "gpu context stream $kind bytes $source_memory $target_memory", [this](const SqlRow& row) {
      RawEvent copy =
          eventOf(row, row.text(kWorkOwn) == "fill" ? names_.fill() : names_.copy(copyKindIn(row.text(kName))));
      Transfer transfer{.bytes = row.get(kWorkOwn + 1, kUnknown),
                        .source = memoryKindIn(row.text(kWorkOwn + 2)),
                        .target = memoryKindIn(row.text(kWorkOwn + 3))};
      details_.addGpusTo(transfer, row[kId]);
      copy.detail = builder_.detail(transfer);
      builder_.add(stream(row), copy);
    });
  }

  void readCalls(std::string_view table) {
    scanEvents(table, "thread", [this](const SqlRow& row) {
      std::optional<RowId> target = details_.rowOf(row[kId], RowKind::Calls);
      if (!target) target = rows_.track(rows_.thread(process(row, kProcess), row.get(kOwn, kUnknown)), RowKind::Calls);
      builder_.add(*target, eventOf(row, builder_.name(EventKind::Call, row.text(kName))));
    });
  }

  void readRanges(std::string_view table) {
    scanEvents(table, "thread $kind $short_name", [this](const SqlRow& row) {
      const std::string_view kind = row.text(kOwn + 1);
      const std::string_view name = row.text(kName);
      const auto add = [&](RowKind track, NameId id, NameId label = NameId::None) {
        std::optional<RowId> target = details_.rowOf(row[kId], track);
        if (!target) {
          const RowId owner = row.has(kOwn) ? rows_.thread(process(row, kProcess), row[kOwn]) : process(row, kProcess);
          target = rows_.track(owner, track, label);
        }
        builder_.add(*target, eventOf(row, id));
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
  ExportedDetails details_;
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
  if (file.member() == 0)
    database.scan("shared_view", "$json", [&](const SqlRow& row) { builder.setSharedView(row.text(0)); });
}

std::vector<std::string> exportedNames(TraceFile& file) {
  std::vector<std::string> names;
  for (auto& [number, name] : exportedFiles(*file.database())) names.push_back(std::move(name));
  return names.size() < 2 ? std::vector<std::string>() : names;
}

}  // namespace

Importer warplineExportImporter() {
  return {{.key = "warpline", .keepsTimes = true, .namesProcesses = true},
          {},
          isWarplineExport,
          importExport,
          exportedNames};
}

}  // namespace warpline
