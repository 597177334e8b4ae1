#include <algorithm>
#include <set>
#include <utility>

#include "importers/nsys/export_numbers.h"
#include "importers/nsys/nsys_readers.h"

namespace warpline {
namespace {

void readMemoryInUse(NsysExport& file) {
  struct Change {
    Time time;
    std::int64_t process;
    std::int64_t address;
    std::int64_t bytes;
    bool isFree;
  };
  std::map<std::pair<RowId, std::string_view>, std::vector<Change>> curves;
  const std::string_view columns = "start globalPid deviceId address bytes memoryOperationType memKind";
  file.database.scan("CUDA_GPU_MEMORY_USAGE_EVENTS", columns, [&](const SqlRow& row) {
    const std::int64_t process = NsysExport::processKey(row[1]);
    const MemoryKind kind = memoryKindOf(row[6]);
    const bool isHost = kind == MemoryKind::Pageable || kind == MemoryKind::Pinned;
    const bool isManaged = kind == MemoryKind::Managed || kind == MemoryKind::ManagedStatic;
    const std::string_view onGpu = isManaged ? "Managed memory in use" : "Memory in use";
    curves[{isHost ? file.process(process) : file.gpu(process, row.get(2, 0)), isHost ? "Pinned memory in use" : onGpu}]
        .push_back({{row[0]}, process, row[3], std::max<std::int64_t>(row[4], 0), row[5] == 1});
  });
  for (auto& [key, changes] : curves) {
    const RowId counter = file.builder.counter(key.first, key.second, CounterUnit::Bytes);
    std::ranges::stable_sort(changes, {}, &Change::time);
    // An allocation is listed once for each context that can reach it, so sizes cannot simply be added up.
    std::map<std::pair<std::int64_t, std::int64_t>, std::int64_t> live;
    double inUse = 0;
    for (const Change& change : changes) {
      std::int64_t& held = live[{change.process, change.address}];
      std::int64_t now = change.isFree ? 0 : change.bytes;
      if (change.address == SqlRow::kNull)
        now = change.isFree ? std::max<std::int64_t>(held - change.bytes, 0) : addSaturating({held}, {now}).ns;
      if (now == held) continue;
      if (change.address != SqlRow::kNull)
        file.builder.addMemoryChange({change.time, change.address, now, counter, file.process(change.process)});
      inUse += static_cast<double>(now - std::exchange(held, now));
      file.builder.addSample(counter, {change.time, inUse});
    }
  }
}

void readMetrics(NsysExport& file) {
  std::map<std::pair<std::int64_t, std::int64_t>, RowId> counters;
  std::set<std::pair<std::int64_t, std::int64_t>> clocks;
  const auto counterOf = [&](std::int64_t type, std::int64_t metric, std::string_view name) {
    const auto [entry, isNew] = counters.try_emplace({type, metric});
    if (!isNew) return entry->second;
    const RowId group =
        file.builder.rows().track(file.gpuById(type & 0xFF), RowKind::Group, file.builder.label("Sampled metrics"));
    std::string title = name.empty() ? "Metric " + std::to_string(metric) : std::string(name);
    CounterUnit unit = title.ends_with("%]") ? CounterUnit::Percent : CounterUnit::Number;
    // Clock rates are titled MHz but stored in Hz.
    if (title.ends_with(" [MHz]")) unit = CounterUnit::Hertz;
    if (unit == CounterUnit::Hertz) clocks.emplace(type, metric);
    if (unit != CounterUnit::Number) title = title.substr(0, title.rfind(" ["));
    return entry->second = file.builder.counter(group, title, unit);
  };
  file.database.scan("TARGET_INFO_GPU_METRICS", "typeId metricId $metricName",
                     [&](const SqlRow& row) { counterOf(row[0], row[1], row.text(2)); });
  file.database.scan("GPU_METRICS", "typeId metricId timestamp %value", [&](const SqlRow& row) {
    // A rate above 2.147 GHz has passed through a signed number of 32 bits.
    const bool hasWrapped = row.real(3) < 0 && clocks.contains({row[0], row[1]});
    file.builder.addSample(counterOf(row[0], row[1], {}), {{row[2]}, row.real(3) + (hasWrapped ? 0x1p32 : 0)});
  });
}

}  // namespace

void readCounters(NsysExport& file) {
  readMemoryInUse(file);
  readMetrics(file);
}

}  // namespace warpline
