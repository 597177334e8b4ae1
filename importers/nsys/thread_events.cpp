#include <algorithm>
#include <set>
#include <utility>

#include "importers/nsys/nsys_readers.h"
#include "importers/sqlite/name_cache.h"
#include "timeline/names/call_kind.h"
#include "timeline/store/packed_attributes.h"

namespace warpline {
namespace {

// A call whose backtrace was taken has a second row of this class around it.
constexpr std::int64_t kBacktraceClass = 67;
constexpr std::string_view kCallTable = "CUPTI_ACTIVITY_KIND_RUNTIME";

/// The status and the stack of each call.
class CallAttributes {
 public:
  explicit CallAttributes(NsysExport& file) : file_(file) {
    if (file.chains.empty()) return;
    file.database.scan(kCallTable, "globalTid correlationId eventClass callchainId", [this](const SqlRow& row) {
      if (row[2] == kBacktraceClass && row.has(3)) ofWrapped_[{row[0], row[1]}] = row[3];
    });
  }

  /// None that exists if there are no stacks, which spares reading it.
  [[nodiscard]] std::string_view chainColumn() const { return file_.chains.empty() ? "noCallchainId" : "callchainId"; }

  [[nodiscard]] AttributeSetId of(std::pair<std::int64_t, std::int64_t> call, std::int64_t status, std::int64_t chain) {
    if (const auto wrapped = ofWrapped_.find(call); wrapped != ofWrapped_.end()) chain = wrapped->second;
    if (chain == SqlRow::kNull) return statusAttribute(file_.builder, status);
    const auto [entry, isNew] = sets_.try_emplace({status, chain});
    if (isNew) {
      std::string packed = packedStatus(status);
      file_.chains.append(packed, chain);
      entry->second = file_.builder.attributes(packed);
    }
    return entry->second;
  }

 private:
  NsysExport& file_;
  /// By thread and correlation id.
  std::map<std::pair<std::int64_t, std::int64_t>, std::int64_t> ofWrapped_;
  std::map<std::pair<std::int64_t, std::int64_t>, AttributeSetId> sets_;
};

void readCudaCalls(NsysExport& file) {
  enum : std::uint8_t { kCaller = 2, kName, kCorrelation, kClass, kStatus, kChain };
  CallAttributes attributes(file);
  std::map<std::pair<std::int64_t, std::int64_t>, RawEvent> wrappers;
  NameCache names;
  const auto add = [&](std::int64_t thread, const RawEvent& call) {
    file.builder.add(file.threadTrack(thread, RowKind::Calls), call);
  };
  const std::string columns =
      "globalTid nameId correlationId eventClass returnValue " + std::string(attributes.chainColumn());
  scanEvents(file.database, file.builder, kCallTable, columns, [&](const SqlRow& row) {
    const NameId name = names.get(row[kName], [&] {
      return file.builder.name(EventKind::Call, withoutApiVersion(file.strings.text(row[kName])));
    });
    RawEvent call = eventOf(row, name, row.get(kCorrelation, 0));
    call.attributes = attributes.of({row[kCaller], row[kCorrelation]}, row[kStatus], row[kChain]);
    if (row[kClass] != kBacktraceClass || !wrappers.emplace(std::pair(row[kCaller], row[kCorrelation]), call).second)
      add(row[kCaller], call);
  });
  if (wrappers.empty()) return;
  file.database.scan(kCallTable, "globalTid correlationId eventClass", [&](const SqlRow& row) {
    if (row[2] != kBacktraceClass) wrappers.erase({row[0], row[1]});
  });
  for (const auto& [key, call] : wrappers) add(key.first, call);
}

struct CallTable {
  std::string_view table;
  EventKind kind;
  RowKind row;
  std::string_view label;
};

/// Tables whose rows are a named span of a thread's time.
constexpr auto kCallTables = std::to_array<CallTable>({
    {"OSRT_API", EventKind::OsCall, RowKind::OsCalls, ""},
    {"PROFILER_OVERHEAD", EventKind::Overhead, RowKind::Overhead, ""},
    {"CUPTI_ACTIVITY_KIND_OVERHEAD", EventKind::Overhead, RowKind::Overhead, ""},
    {"CUBLAS_EVENTS", EventKind::Operator, RowKind::Operators, "cuBLAS"},
    {"CUDNN_EVENTS", EventKind::Operator, RowKind::Operators, "cuDNN"},
    {"CUPTI_ACTIVITY_KIND_OPENACC_DATA", EventKind::Operator, RowKind::Operators, "OpenACC"},
    {"CUPTI_ACTIVITY_KIND_OPENACC_LAUNCH", EventKind::Operator, RowKind::Operators, "OpenACC"},
    {"CUPTI_ACTIVITY_KIND_OPENACC_OTHER", EventKind::Operator, RowKind::Operators, "OpenACC"},
});

void readCallTable(NsysExport& file, const CallTable& table) {
  if (!file.database.has(table.table)) return;
  NameCache names;
  const NameId label = table.label.empty() ? NameId::None : file.builder.label(table.label);
  scanEvents(file.database, file.builder, table.table, "globalTid nameId", [&](const SqlRow& row) {
    const NameId name = names.get(row[3], [&] { return file.builder.name(table.kind, file.strings.text(row[3])); });
    file.builder.add(file.threadTrack(row[2], table.row, label), eventOf(row, name));
  });
}

void readMpi(NsysExport& file) {
  constexpr std::array kAttributeKeys{"Bytes", "Remote rank", "Root rank", "Tag"};
  NameCache names;
  for (const char* table : {"MPI_P2P_EVENTS", "MPI_COLLECTIVES_EVENTS", "MPI_START_WAIT_EVENTS", "MPI_OTHER_EVENTS"}) {
    std::array<std::int64_t, 3> last{};
    scanEvents(file.database, file.builder, table, "globalTid textId size remoteRank rootRank tag",
               [&](const SqlRow& row) {
                 // A call that waits for several requests has a row for each.
                 if (std::exchange(last, {row[0], row[1], row[2]}) == std::array{row[0], row[1], row[2]}) return;
                 RawEvent call = eventOf(row, names.get(row[3], [&] {
                   return file.builder.name(EventKind::Operator, file.strings.text(row[3]));
                 }));
                 std::string packed;
                 for (std::size_t i = 0; i < kAttributeKeys.size(); ++i) {
                   if (row.get(4 + i, kUnknown) >= 0) appendAttribute(packed, kAttributeKeys.at(i), row[4 + i]);
                 }
                 call.attributes = file.builder.attributes(packed);
                 file.builder.add(file.threadTrack(row[2], RowKind::Operators, file.builder.label("MPI")), call);
               });
  }
  std::set<std::int32_t> ranks;
  file.database.scan("MPI_RANKS", "rank", [&](const SqlRow& row) { ranks.insert(row.small(0, kUnknown)); });
  if (ranks.size() == 1) file.builder.setRank(*ranks.begin());
}

void readScheduling(NsysExport& file) {
  struct Switch {
    Time time;
    bool isIn;
    std::int32_t cpu;
  };
  std::map<std::int64_t, std::vector<Switch>> threads;
  file.database.scan("SCHED_EVENTS", "start isSchedIn cpu globalTid", [&](const SqlRow& row) {
    if (row.has(0)) threads[row[3]].push_back({{row[0]}, row.get(1, 0) != 0, row.small(2)});
  });
  NameCache names;
  for (auto& [thread, switches] : threads) {
    std::ranges::stable_sort(switches, {}, &Switch::time);
    for (std::size_t i = 0; i + 1 < switches.size(); ++i) {
      const Switch& in = switches[i];
      if (!in.isIn) continue;
      const NameId name =
          names.get(in.cpu, [&] { return file.builder.name(EventKind::Running, "CPU " + std::to_string(in.cpu)); });
      file.builder.add(file.threadTrack(thread, RowKind::Running), {in.time, switches[i + 1].time, name});
    }
  }
}

}  // namespace

void readThreadEvents(NsysExport& file) {
  readCudaCalls(file);
  for (const CallTable& table : kCallTables) readCallTable(file, table);
  readMpi(file);
  readScheduling(file);
}

}  // namespace warpline
