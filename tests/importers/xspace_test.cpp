#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/protobuf_traces.h"
#include "tests/support/traces.h"

using namespace warpline;
using namespace warpline::test;

TEST_CASE("an XSpace gives the work of its JSON, and describes the GPU") {
  const Path space = dataFile("jax_copies.xplane.pb");
  const Path json = dataFile("jax_copies.json.gz");
  for (const char* query :
       {"SELECT k.name, k.duration_ns, stream, grid_x, registers, shared_bytes, c.name call FROM kernels k JOIN calls "
        "c ON call_id = c.id ORDER BY k.start_ns",
        "SELECT name, duration_ns, gpu, stream, bytes, source_memory, queued_ns FROM copies ORDER BY start_ns",
        "SELECT name, duration_ns FROM ranges WHERE name = 'step' ORDER BY start_ns"})
    CHECK(report({"sql", space, query}) == report({"sql", json, query}));
  const Json info = report({"info", space});
  CHECK(std::vector<std::int64_t>{info["kernels"], info["linked_kernels"], info["copies"], info["copy_bytes"]} ==
        std::vector<std::int64_t>{50, 50, 10, 104857600});
  CHECK(std::vector<Json>{info["format"], info["host"], info["gpus"].size(), info["gpus"][0]["name"],
                          info["gpus"][0]["sms"]} ==
        std::vector<Json>{"xspace", "vm", 1, "NVIDIA H100 80GB HBM3", 132});
  CHECK(info["wall_clock_origin_ns"].get<std::int64_t>() / 1'000'000'000 == 1798260843);
  CHECK(report({"launches", space})[0]["occupancy_percent"] == 18.75);
  CHECK(diagnostics(open(space)).empty());
}

TEST_CASE("the details that XLA repeats on the host are no work, and work without details is no call") {
  const Traces traces = open(writeFile(smallXSpace()));
  CHECK(outline(traces) ==
        "GPU 1\n Context\n  Stream 16 | fusion 1100+50 HtoD 1200+50 Memset 1300+50\n/host:CPU\n python\n  "
        "Marks | alloc 0+0\n  CUDA calls | fusion 100+50 MemcpyH2D 200+50 Memset 300+50\n");
  CHECK(only(traces).callOf(eventNamed(traces, "Memset").event) != EventId::None);
  CHECK(attributesOf(traces, "fusion") == Texts{"t hlo_op=add.1"});
  CHECK(diagnostics(traces, Severity::Info) == Counts{{"not_shown", 1}, {"recorder_message", 1}});
}

TEST_CASE("an AMD GPU in an XSpace is not taken for Hopper") {
  CHECK(report({"launches", writeFile(smallXSpace("Nvidia"))})[0]["blocks_per_sm"] == 16);
  CHECK(report({"launches", writeFile(smallXSpace("AMD"))})[0]["blocks_per_sm"].is_null());
}

TEST_CASE("an XSpace that is cut within a plane is refused") {
  const std::string whole = readFile(dataFile("jax_copies.xplane.pb"));
  for (std::size_t size = 100; size < whole.size(); size += 4999)
    CHECK_THROWS_WITH(open(writeFile(whole.substr(0, size))), mentions("truncated"));
}
