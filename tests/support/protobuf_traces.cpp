#include "tests/support/protobuf_traces.h"

#include <map>

#include "importers/sqlite/database.h"
#include "timeline/base/text.h"

namespace warpline::test {
namespace {

using Fields = std::vector<std::pair<std::string_view, std::uint32_t>>;

/// Calls `visit` with one message for each list of fields. Names with '$' are texts.
void convert(Database& database, std::string_view table, const std::vector<Fields>& messages,
             const std::function<void(const std::vector<Proto>&)>& visit) {
  std::string columns;
  for (const Fields& fields : messages) {
    for (const auto& field : fields) columns.append(field.first).append(" ");
  }
  database.scan(table, columns, [&](const SqlRow& row) {
    std::vector<Proto> made;
    std::size_t column = 0;
    for (const Fields& fields : messages) {
      Proto& message = made.emplace_back();
      for (const auto& [name, field] : fields) {
        if (row.has(column))
          name[0] == '$' ? message.text(field, row.text(column)) : message.number(field, row[column]);
        ++column;
      }
    }
    visit(made);
  });
}

void convertEvents(Database& database, ReportWriter& report) {
  const auto activity = [&](std::string_view table, std::int64_t type, std::int64_t kind, std::uint32_t field,
                            const Fields& details) {
    const Fields common{{"start", 1},     {"end", 2},      {"correlationId", 3}, {"deviceId", 4},
                        {"contextId", 5}, {"streamId", 6}, {"globalPid", 8},     {"greenContextId", 9}};
    convert(database, "CUPTI_ACTIVITY_KIND_" + std::string(table), {common, details},
            [&](const std::vector<Proto>& made) {
              report.addEvent(
                  type, 107,
                  Proto(Proto().numbers(1, {0, 0}).bytes() + made[0].bytes()).number(7, kind).message(field, made[1]));
            });
  };
  activity("KERNEL", 79, 3, 101,
           {{"demangledName", 1},
            {"shortName", 2},
            {"mangledName", 3},
            {"gridX", 10},
            {"gridY", 11},
            {"gridZ", 12},
            {"blockX", 13},
            {"blockY", 14},
            {"blockZ", 15},
            {"staticSharedMemory", 16},
            {"dynamicSharedMemory", 17},
            {"localMemoryPerThread", 18},
            {"registersPerThread", 21},
            {"sharedMemoryExecuted", 22},
            {"clusterX", 31},
            {"clusterY", 32},
            {"clusterZ", 33},
            {"maxActiveClusters", 36}});
  activity("MEMCPY", 80, 1, 102, {{"bytes", 1}, {"copyKind", 2}, {"srcKind", 4}, {"dstKind", 5}});
  activity("MEMSET", 80, 2, 103, {{"bytes", 1}, {"value", 2}, {"memKind", 4}});
  activity("SYNCHRONIZATION", 106, 5, 105, {{"eventId", 1}, {"eventSyncId", 3}, {"syncType", 4}});
  activity("CUDA_EVENT", 127, 6, 106, {{"eventId", 1}, {"eventSyncId", 2}});
  activity("GRAPH_TRACE", 130, 7, 107, {{"graphId", 1}, {"graphExecId", 2}});
  for (const auto& entry : std::map<std::int64_t, std::string_view>{{0, "CUPTI_ACTIVITY_KIND_RUNTIME"},
                                                                    {3, "PROFILER_OVERHEAD"},
                                                                    {27, "OSRT_API"},
                                                                    {103, "CUPTI_ACTIVITY_KIND_OVERHEAD"}}) {
    convert(database, entry.second,
            {{{"start", 1}, {"end", 2}, {"correlationId", 3}, {"nameId", 7}, {"returnValue", 8}, {"globalTid", 13}}},
            [&](const std::vector<Proto>& made) { report.addEvent(48, 108, Proto(made[0]).number(6, entry.first)); });
  }
  const auto plain = [&](std::string_view table, std::int64_t type, std::uint32_t field, const Fields& fields) {
    convert(database, table, {fields}, [&](const std::vector<Proto>& made) { report.addEvent(type, field, made[0]); });
  };
  plain(
      "NVTX_EVENTS", 59, 102,
      {{"eventType", 1}, {"start", 2}, {"$text", 7}, {"globalTid", 9}, {"end", 10}, {"textId", 12}, {"domainId", 13}});
  plain("PROCESSES", 27, 113, {{"globalPid", 2}, {"$name", 6}});
  plain("DIAGNOSTIC_EVENT", 49, 110, {{"severity", 3}, {"$text", 4}});
  plain("SCHED_EVENTS", 41, 106, {{"start", 1}, {"cpu", 3}, {"isSchedIn", 4}, {"globalTid", 6}});
  plain("CUDA_GPU_MEMORY_USAGE_EVENTS", 117, 123,
        {{"start", 1},
         {"deviceId", 3},
         {"contextId", 4},
         {"globalPid", 5},
         {"address", 6},
         {"bytes", 8},
         {"memKind", 9},
         {"memoryOperationType", 10}});
}

Proto activityAt(std::int64_t start, std::int64_t correlation, std::int64_t stream, std::int64_t kind) {
  return Proto().numbers(1, {start, start + 50, correlation, 0, 1, stream, kind, kReportProcess});
}

void addHostEvents(ReportWriter& report) {
  const auto call = [&](std::int64_t start, std::int64_t correlation, std::int64_t eventClass, std::int64_t name) {
    report.addEvent(48, 108,
                    Proto()
                        .numbers(1, {start, start + 10, correlation})
                        .numbers(6, {eventClass, name, 0})
                        .number(13, kReportThread));
  };
  call(100, 1, 0, 2);
  call(120, 4, 0, report.addString("cudaStreamWaitEvent_v3020"));
  call(140, 0, 27, report.addString("poll"));
  call(98, 0, 28, report.addString("cudnnAddTensor"));
  call(1, 0, 10, report.addString("CUDA profiling started"));
  const auto nvtx = [](std::int64_t type, std::int64_t start, std::string_view text) {
    return Proto().numbers(1, {type, start}).text(7, text).number(9, kReportThread);
  };
  const Proto payload = Proto().message(
      9, Proto().number(1, 77).text(2, std::string_view("\xFF\xFF\xFF\xFF\0\0\0\0\0\x10\0\0\0\0\0\0", 16)));
  report.addEvent(59, 102, nvtx(59, 95, "ncclSend").message(8, payload).number(10, 115).number(13, 1));
  report.addEvent(75, 102, nvtx(75, 2, "NCCL").number(13, 1));
  report.addEvent(59, 102, nvtx(59, 90, "step").number(10, 400));
  report.addEvent(34, 102, nvtx(34, 91, "here"));
  report.addEvent(39, 102, nvtx(39, 3, "MPI Rank 5"));
  const Proto schema = Proto()
                           .number(1, 77)
                           .message(4, Proto().number(1, 5).text(7, "Peer rank"))
                           .message(4, Proto().number(1, 22).number(3, 8).text(7, "Message size [bytes]"));
  report.layouts.message(3, Proto().number(1, kReportProcess).message(2, schema));
  report.addEvent(27, 113, Proto().number(2, kReportProcess).text(5, "solver").text(6, ""));
  report.addEvent(27, 113, Proto().number(2, kReportProcess));
  for (const std::int64_t isIn : {1, 0})
    report.addEvent(41, 106, Proto().number(1, 200 - 120 * isIn).numbers(3, {6, isIn}).number(6, kReportThread));
}

}  // namespace

ReportWriter reportOf(const Path& exported) {
  Job job;
  Database database(exported, job);
  ReportWriter report{.recordsPerBatch = 300};
  std::map<std::int64_t, std::string> strings;
  database.scan("StringIds", "id $value", [&](const SqlRow& row) { strings[row[0]] = row.text(1); });
  for (std::int64_t id = 0, last = strings.rbegin()->first; id <= last; ++id) report.addString(strings[id]);
  convertEvents(database, report);
  const auto collect = [&](std::string_view table, Proto& list, std::uint32_t field, const Fields& fields) {
    convert(database, table, {fields}, [&](const std::vector<Proto>& made) { list.message(field, made[0]); });
  };
  collect("ThreadNames", report.threads, 1, {{"nameId", 2}, {"globalTid", 4}});
  Proto devices;
  collect("TARGET_INFO_GPU", devices, 7,
          {{"id", 1},
           {"$name", 2},
           {"totalMemory", 11},
           {"smCount", 14},
           {"cuDevice", 15},
           {"maxRegistersPerBlock", 25},
           {"maxShmemPerBlockOptin", 27},
           {"maxShmemPerSm", 28},
           {"maxRegistersPerSm", 29},
           {"threadsPerWarp", 30},
           {"maxWarpsPerSm", 32},
           {"maxBlocksPerSm", 33},
           {"computeMajor", 41},
           {"computeMinor", 42}});
  collect("TARGET_INFO_CUDA_DEVICE", devices, 9, {{"gpuId", 1}, {"cudaId", 2}, {"pid", 3}});
  report.target.message(1, Proto().message(2, devices));
  collect("TARGET_INFO_CUDA_STREAM", report.target, 15,
          {{"streamId", 1}, {"processId", 4}, {"contextId", 5}, {"flag", 7}});
  collect("TARGET_INFO_CUDA_CONTEXT_INFO", report.target, 14,
          {{"hwId", 2}, {"vmId", 3}, {"processId", 4}, {"deviceId", 5}, {"contextId", 6}});
  return report;
}

void addKernel(ReportWriter& report, const Proto& activityChanges, const Proto& launchChanges) {
  const Proto launch(Proto().numbers(1, {1, 1, 1}).numbers(10, {9, 1, 1, 256, 1, 1, 0, 0}).number(21, 32).bytes() +
                     launchChanges.bytes());
  report.addEvent(79, 107, Proto(activityAt(200, 1, 7, 3).bytes() + activityChanges.bytes()).message(101, launch));
}

ReportWriter smallReport() {
  ReportWriter report{.recordsPerBatch = 4};
  for (const char* text : {"TOKEN=secret", "_Z5scalePfi", "cudaLaunchKernel_v7000"}) report.addString(text);
  Proto clocks;
  for (const auto& [from, to, offset] :
       {std::tuple(7, 1, "-1800000000000000005"), std::tuple(1, 3, "18446744073709551615"), std::tuple(3, 9, "6")})
    clocks.message(1, Proto().numbers(1, {from, to}).text(5, offset).text(6, "Offset"));
  report.recording.message(2, Proto().text(9, "node7").text(10, "TOKEN=secret"))
      .message(16, clocks)
      .numbers(17, {5000, 6000});
  const Proto gpu = Proto().number(1, 1).text(2, "H200").numbers(14, {132, 3}).numbers(41, {9, 0});
  report.target.message(1, Proto().message(2, Proto().message(7, gpu).message(9, Proto().numbers(1, {1, 0, 40}))))
      .message(14, Proto().numbers(1, {7, 0, 1, 40, 0, 1}));
  report.threads.message(1, Proto().number(2, report.addString("worker")).number(4, kReportProcess | 42));
  addKernel(report);
  report.addEvent(142, 107, activityAt(260, 2, 7, 1).message(102, Proto().numbers(1, {4096, 1}).numbers(4, {0, 2})));
  report.addEvent(80, 107, activityAt(320, 0, 7, 2).message(103, Proto().number(1, 64).number(4, 2)));
  report.addEvent(106, 107, activityAt(120, 4, 8, 5).message(105, Proto().numbers(1, {11, 2})));
  report.addEvent(127, 107, activityAt(0, 3, 7, 6).message(106, Proto().number(1, 11)));
  report.addEvent(130, 107, activityAt(380, 0, 8, 7).message(107, Proto().numbers(1, {12, 13})));
  report.addEvent(117, 123, Proto().number(1, 50).numbers(3, {0, 1, kReportProcess, 0x7000, 0, 512, 2, 0}));
  addHostEvents(report);
  constexpr std::int64_t kMetrics = std::int64_t{1} << 32;
  const Proto layout = Proto()
                           .number(1, kMetrics + 1)
                           .message(3, Proto().numbers(1, {report.addString("SMs Active [Throughput %]"), 3, 1}))
                           .message(3, Proto().numbers(1, {report.addString("Warps"), 0, 3}));
  report.counts.message(13, Proto().number(1, kMetrics).number(3, report.addString("GpuMetrics"))).message(14, layout);
  report.addSample(Proto().numbers(1, {kMetrics + 1, 210}).text(3, "\x01\x02\x03\x50"));
  return report;
}

std::string smallXSpace(std::string_view vendor) {
  constexpr std::array kStats{"correlation_id",
                              "kernel_details",
                              "memcpy_details",
                              "device_vendor",
                              "core_count",
                              "compute_cap_major",
                              "hlo_op",
                              "_c",
                              "regs:32 static_shared:0 dynamic_shared:0 grid:8,1,1 block:128,1,1"};
  const auto plane = [&](std::string_view name, const Proto& rest) {
    Proto whole(Proto().number(1, 3).text(2, name).bytes() + rest.bytes());
    std::int64_t id = 0;
    for (const char* event : {"fusion", "MemcpyH2D", "Memset", "alloc"}) {
      Proto metadata = Proto().number(1, ++id).text(2, event);
      if (id == 1) metadata.message(5, Proto().number(1, 7).text(5, "add.1"));
      whole.message(4, Proto().number(1, id).message(2, metadata));
    }
    id = 0;
    for (const char* stat : kStats) {
      ++id;
      whole.message(5, Proto().number(1, id).message(2, Proto().number(1, id).text(2, stat)));
    }
    return whole;
  };
  const auto events = [](std::int64_t id, std::string_view name, std::int64_t start) {
    const auto event = [](std::int64_t which) {
      return Proto()
          .numbers(1, {which, which * 100'000, 50'500})
          .message(4, Proto().number(1, 1).number(3, which))
          .message(4, Proto().number(1, 8).real(2, 0.5));
    };
    return Proto()
        .number(1, id)
        .text(2, name)
        .number(3, start)
        .message(4, event(1).message(4, Proto().number(1, 2).number(7, 9)))
        .message(4, event(2).message(4, Proto().number(1, 3).text(5, "kind_src:pinned kind_dst:device size:64")))
        .message(4, event(3));
  };
  const Proto gpu = Proto()
                        .message(3, events(16, "Stream #16(Kernel)", 2000))
                        .message(6, Proto().number(1, 4).text(5, vendor))
                        .message(6, Proto().number(1, 5).number(4, 80))
                        .message(6, Proto().number(1, 6).number(4, 9));
  const Proto host = Proto().message(
      3, events(5, "python", 1000).message(4, Proto().number(1, 4)).message(4, Proto().number(1, 4).number(5, 3)));
  return Proto()
      .message(1, plane("/device:GPU:1", gpu))
      .message(1, plane("/device:GPU:2", {}))
      .message(1, plane("/host:CPU", host))
      .text(3, "buffers were full")
      .text(4, "node7")
      .bytes();
}

}  // namespace warpline::test
