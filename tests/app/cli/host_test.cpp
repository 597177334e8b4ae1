#include <fmt/format.h>

#include "app/files/database_export.h"
#include "tests/support/command.h"
#include "tests/support/scene.h"
#include "tests/support/traces.h"
#include "timeline/analysis/diagnosis/diagnosis.h"
#include "timeline/analysis/gaps/gap_explanation.h"
#include "timeline/names/stack_frame.h"

using namespace warpline;
using namespace warpline::test;

namespace {

/// Two kernels of 100 µs, with a millisecond of that stack between them.
Traces pausedIn(std::initializer_list<std::string_view> frames) {
  return stage([frames](Scene& scene) {
    scene.kernel({100, 200});
    scene.sample({200, 1200}, frames);
    scene.kernel({1203, 1303});
  });
}

Finding firstFindingOf(const Traces& traces) { return diagnose({traces}, Job()).findings.at(0); }

}  // namespace

TEST_CASE("the verdict names the host's function and its line, in C++ and in Python") {
  const auto [name, function, place, inside] = GENERATE(table<std::string, std::string, std::string, std::string>(
      {{"median_samples.sqlite", "medianOf", "zoo.cu:109", "nearly all in “std::sort”"},
       {"postprocess_samples.sqlite", "count_hits", "zoo.py:234", " step."}}));
  const std::string file = dataFile(name).string();
  const Json finding = report({"findings", file})[0];
  CHECK(finding["code"] == "host_bound");
  CHECK_THAT(finding["message"], mentions(fmt::format("“{}” at {} takes", function, place)) && mentions(inside));
  const Json row = report({"host", file})[0];
  CHECK(row["name"] == function);
  CHECK(row["line"] == finding["line"]);
  CHECK((row["share_percent"] > 60 && row["on_path_ns"] <= row["total_ns"]));

  const Json prediction = report({"predict", file, "--host", function + "=0.5"});
  const double saved = prediction["measured_ns"].get<double>() - prediction["predicted_ns"].get<double>();
  CHECK(saved == Approx(row["on_path_ns"].get<double>() / 2).epsilon(0.05));
}

TEST_CASE("a shared trace keeps its samples, and not the folders of their files") {
  const Path shared = newPath("shared.sqlite");
  const std::string file = dataFile("median_samples.sqlite").string();
  exportDatabase({open(file)}, shared, Job(), "{}");
  CHECK(report({"host", shared.string()})[0]["on_path_ns"] == report({"host", file})[0]["on_path_ns"]);
  CHECK(readFile(shared).find("/home/user") == std::string::npos);
}

TEST_CASE("a finding tells computing from sleeping, reading and waiting for the GIL") {
  const auto [leaf, action, message] = GENERATE(table<std::string, std::string, std::string>(
      {{"/lib/python3.12/json/decoder.py(9): decode", "Shorten the host's work in", "nearly all in “decode”"},
       {"[asleep]", "while the host waits in", "nearly all asleep"},
       {"[reading a file]", "Read ahead", "nearly all reading files"},
       {"libc.so.6(0x0): __libc_read", "Read ahead", "nearly all reading files"},
       {"[waiting for the GIL] held by thread 7", "Free the GIL for", "nearly all waiting for the GIL"}}));
  const Finding finding = firstFindingOf(pausedIn({"a.py(20): <module>", "a.py(8): prepare", leaf}));
  CHECK_THAT(finding.action, mentions(action) && mentions("“prepare” at a.py:8."));
  CHECK_THAT(finding.message, mentions(message));
  CHECK(finding.saving.real() == Approx(1e6).epsilon(0.01));
}

TEST_CASE("a data loader is known by its frames, and one that has workers is not told to get some") {
  const std::string_view next = "/x/site-packages/torch/utils/data/dataloader.py(7): _BaseDataLoaderIter.__next__";
  const Finding alone = firstFindingOf(pausedIn({"a.py(20): step", next, "a.py(5): Pictures.__getitem__"}));
  CHECK(alone.code == "data_loader");
  CHECK(alone.action == "Give the data loader workers to run “Pictures.__getitem__” at a.py:5.");
  CHECK_THAT(firstFindingOf(pausedIn({"a.py(20): step", next, "[asleep]"})).action, mentions("more workers"));
}

TEST_CASE("without stacks, a finding on the host says how to record them") {
  CHECK_THAT(firstFindingOf(pausedIn({})).message, mentions("no detail") && mentions("warpline record -- COMMAND"));
}

TEST_CASE("an idle gap lists what ran in it") {
  const Traces traces = pausedIn({"a.py(20): <module>", "a.py(8): prepare"});
  const std::optional<GapExplanation> gap =
      explainGap(*traces, {TraceId{}, only(traces).gpus()[0].row}, {{500'000}, {501'000}}, Job());
  CHECK(std::ranges::count(gap.value_or(GapExplanation()).facts, "prepare (a.py:8)", &Fact::value) == 1);
}

TEST_CASE("the CPU samples of Nsight Systems give host functions, also with no GPU work") {
  // Thread 1 runs parse() for three samples, sleeps, and runs main() for two. One more stack is of a context switch.
  const Path file = database(R"(
    CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT);
    INSERT INTO StringIds VALUES (1, 'main'), (2, 'parse(char const*)'), (3, '/bin/server'), (4, 'do_syscall_64');
    CREATE TABLE COMPOSITE_EVENTS (id, start, cpu, threadState, globalTid, cpuCycles);
    INSERT INTO COMPOSITE_EVENTS VALUES (1, 1000000, 0, 1, 16777217, 1), (2, 2000000, 0, 1, 16777217, 1),
      (3, 3000000, 0, 1, 16777217, 1), (4, 5000000, 0, 1, 16777217, 0), (5, 9000000, 0, 1, 16777217, 1),
      (6, 10000000, 0, 1, 16777217, 1);
    CREATE TABLE SAMPLING_CALLCHAINS (id, symbol, module, kernelMode, unresolved, originalIP, stackDepth);
    INSERT INTO SAMPLING_CALLCHAINS VALUES (1, 2, 3, NULL, NULL, 10, 0), (1, 1, 3, NULL, NULL, 50, 1),
      (2, 4, 3, 1, NULL, 99, 0), (2, 2, 3, NULL, NULL, 11, 1), (2, 1, 3, NULL, NULL, 50, 2),
      (3, 1, 3, NULL, NULL, 50, 1), (3, 2, 3, NULL, NULL, 12, 0), (4, 2, 3, NULL, NULL, 12, 0),
      (5, 1, 3, NULL, NULL, 51, 0), (6, 1, 3, NULL, NULL, 52, 0);)");
  const Json rows = report({"host", file.string()});
  REQUIRE(rows.size() == 2);
  CHECK((rows[0]["name"] == "parse" && rows[1]["name"] == "main" && rows[0]["on_path_ns"].is_null()));
  CHECK(rows[0]["total_ns"].get<double>() == Approx(3e6).epsilon(1e-3));
  CHECK(rows[1]["total_ns"].get<double>() == Approx(2e6).epsilon(1e-3));
}

TEST_CASE("PyTorch's Python frames give host functions too") {
  const Json rows = report({"host", dataFile("torch_stacks.json.gz").string()});
  REQUIRE_FALSE(rows.empty());
  CHECK((rows[0]["on_path_ns"] > 0 && rows[0]["asleep_ns"].is_null()));
  CHECK_THAT(rows[0]["source_file"], mentions(".py") && !mentions("torch/"));
}

TEST_CASE("a Python line wins over the C++ of a binding, but not over a CUDA file") {
  const auto placeIn = [](std::string_view stack) {
    const std::vector<StackFrame> frames = parseStack(stack);
    return innermostOwn(frames)->place();
  };
  CHECK(placeIn("cupy_backends/runtime.cpp(24543): launch\n/x/site-packages/cupy/a.py(3): f\nmain.py(9): g") ==
        "main.py:9");
  CHECK(placeIn("/src/mine.cu(40): launch\nmain.py(9): g") == "mine.cu:40");
}
