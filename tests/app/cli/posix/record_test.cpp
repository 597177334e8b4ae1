#include <dlfcn.h>

#include "tests/support/catch.h"
#include "tests/support/traces.h"
#include "timeline/platform/folders.h"
#include "timeline/platform/process.h"
#include "timeline/store/own_recordings.h"

using namespace warpline;
using namespace warpline::test;

namespace {

/// A shell in an empty folder, with `warpline` on its PATH. `$cuda` there leaves a real spool, as a CUDA program would.
struct Shell {
  Path folder = newPath().parent_path();
  std::string output;

  int run(const std::string& script) {
    const Path cuda = writeFile("cp " + shellQuoted(dataFile("everything.events")) + " \"$WARPLINE_SPOOL/$$.events\"");
    const std::string setUp = "cd " + shellQuoted(folder) + "; PATH=" + shellQuoted(programFolder()) +
                              ":$PATH; export WARPLINE_RECORDER=/bin/sh cuda=" + shellQuoted("sh " + cuda.string()) +
                              "; ";
    ChildProcess shell("/bin/sh", {"-c", setUp + script});
    output.clear();
    for (;;) {
      if (const std::optional<int> status = shell.poll(std::chrono::milliseconds(20), output)) return *status;
    }
  }
  [[nodiscard]] Traces trace(const char* name = "run.sqlite") const { return open(folder / name); }
  [[nodiscard]] std::ptrdiff_t fileCount() const {
    return std::distance(std::filesystem::directory_iterator(folder), {});
  }
};

bool isIncomplete(const Traces& traces) { return diagnostics(traces).contains("incomplete_recording"); }

}  // namespace

TEST_CASE("the program's arguments, input, output and status pass through, and its environment is not stored") {
  Shell shell;
  CHECK(
      shell.run(
          R"(echo in | SECRET=hunter2 warpline record -o run.sqlite -- sh -c '$cuda; cat; echo "$@"; exit 3' sh '[a,b]' --force '' -- 2>/dev/null)") ==
      3);
  CHECK(shell.output == "in\n[a,b] --force  --\n");
  CHECK((totals(shell.trace()).kernels == 4 && !isIncomplete(shell.trace())));
  CHECK(readFile(shell.folder / "run.sqlite").find("hunter2") == std::string::npos);
  CHECK(shell.fileCount() == 1);
}

TEST_CASE("with no flag, each recording takes a free name and ends with its verdict") {
  Shell shell;
  CHECK(shell.run("echo old > run.sqlite; for i in 1 2; do warpline record -- sh -c '$cuda' & done; wait") == 0);
  CHECK(readFile(shell.folder / "run.sqlite") == "old\n");
  CHECK((totals(shell.trace("run-2.sqlite")).kernels == 4 && totals(shell.trace("run-3.sqlite")).kernels == 4));
  const std::string recording = shell.output;
  CHECK(shell.run("warpline info run-2.sqlite | head -n 1") == 0);
  CHECK_THAT(recording, mentions("warpline: " + shell.output));
}

TEST_CASE("wrong usage is refused before the program runs, and leaves nothing behind") {
  const auto [arguments, message] = GENERATE(
      table<const char*, const char*>({{"-o kept -- touch ran", "add --force"},
                                       {"-o . --force -- touch ran", "is not a file"},
                                       {"-o no/such.sqlite -- touch ran", "Cannot write in"},
                                       {"-o 100%.sqlite -- touch ran", "means nothing"},
                                       {"-o run.sqlite --trace kernels,colors -- touch ran", "no kind 'colors'"},
                                       {"-o run.sqlite --duration soon -- touch ran", "not a length of time"},
                                       {"-o run.sqlite -- ./missing", "Cannot run ./missing"},
                                       {"-o run.sqlite", "needs a program to run"},
                                       {"--host-samples 20000 -- touch ran", "from 0 to 10000"},
                                       {"--stacks --trace kernels -- touch ran", "needs calls"},
                                       {"--recover", "no unfinished recording"}}));
  Shell shell;
  CHECK(shell.run(std::string("echo old > kept; warpline record ") + arguments) == 2);
  CHECK_THAT(shell.output, mentions(message));
  CHECK((shell.fileCount() == 1 && readFile(shell.folder / "kept") == "old\n"));
}

TEST_CASE("--force replaces only a trace, and only with a recording that has GPU work") {
  Shell shell;
  writeFile(readFile(dataFile("contexts.sqlite")), shell.folder / "run.sqlite");
  CHECK(shell.run("warpline record --force -o run.sqlite -- false") == 1);
  CHECK_THAT(shell.output, mentions("no GPU work") && mentions("run.1.sqlite"));
  CHECK(totals(shell.trace()).kernels == 272);
  CHECK(shell.run("warpline record --force -o run.sqlite -- $cuda") == 0);
  CHECK((totals(shell.trace()).kernels == 4 && shell.fileCount() == 2));
  CHECK(isOwnRecording(shell.folder / "run.sqlite"));
  CHECK_FALSE(isOwnRecording(dataFile("recording_1.sqlite")));

  for (const std::string& content : {std::string("#!/bin/sh"), std::string(R"({"rate": 3})"), std::string("[]"),
                                     readFile(database("CREATE TABLE results (loss)"))}) {
    writeFile(content, shell.folder / "app");
    CHECK(shell.run("rm -f app.1; warpline record --force -o app -- $cuda") == 0);
    CHECK_THAT(shell.output, mentions("not a trace"));
    CHECK((readFile(shell.folder / "app") == content && totals(shell.trace("app.1")).kernels == 4));
  }
}

TEST_CASE("a child that outlives the program lands in the same trace") {
  Shell shell;
  CHECK(shell.run(
            "warpline record -o run.sqlite -- sh -c '$cuda; (while kill -0 $$; do :; done; sleep 0.2; $cuda) &'") == 0);
  CHECK(totals(shell.trace()).kernels == 8);
}

TEST_CASE("a program that is killed or interrupted leaves an incomplete trace") {
  const auto [ending, status] = GENERATE(
      table<const char*, int>({{"kill -9 $$", 137},
                               {"kill -TERM $PPID; sleep 600", 143},
                               // It ignores the first signal, and the second kills it.
                               {R"(trap "kill -TERM $PPID" TERM; kill -TERM $PPID; while :; do sleep 1; done)", 137}}));
  Shell shell;
  CHECK(shell.run(std::string("warpline record -o run.sqlite -- sh -c '$cuda; ") + ending + "'") == status);
  CHECK((totals(shell.trace()).kernels == 4 && isIncomplete(shell.trace())));
}

TEST_CASE("the time limit ends a program and all that it started") {
  Shell shell;
  CHECK(shell.run("warpline record -o run.sqlite --duration 1 -- sh -c 'sleep 600 & echo $! > pid; wait' && ! kill -0 "
                  "$(cat pid)") == 0);
  CHECK_THAT(shell.output, mentions("No process started CUDA"));
  CHECK_FALSE(isIncomplete(shell.trace()));
}

TEST_CASE("the recording of a `record` that was killed is recovered, and replaces nothing") {
  Shell shell;
  CHECK(shell.run("warpline record -o run.sqlite -- sh -c '$cuda; warpline record --recover; kill -9 $PPID'") == 137);
  CHECK_THAT(shell.output, mentions("still running"));
  CHECK(shell.run("warpline record -o run.sqlite -- true") == 2);
  CHECK_THAT(shell.output, mentions("--recover"));
  CHECK(shell.run("echo other > run.sqlite; warpline record --recover") == 0);
  CHECK(totals(shell.trace("run.1.sqlite")).kernels == 4);
  CHECK((shell.fileCount() == 2 && readFile(shell.folder / "run.sqlite") == "other\n"));
}

TEST_CASE("events are kept for later where the trace cannot be written") {
  Shell shell;
  CHECK(shell.run("trap '' XFSZ; ulimit -f 40; warpline record -o run.sqlite -- $cuda") == 2);
  CHECK_THAT(shell.output, mentions("Cannot write") && mentions("--recover"));
  CHECK(shell.run("warpline record --recover run.sqlite") == 0);
  CHECK((totals(shell.trace()).kernels == 4 && shell.fileCount() == 1));
}

#ifdef WARPLINE_NVTX_PROGRAM
TEST_CASE("NVTX is recorded without CUDA, across a fork, for each rank, and within a capture range") {
  Shell shell;
  CHECK(shell.run("unset WARPLINE_RECORDER; p=" + shellQuoted(WARPLINE_NVTX_PROGRAM) + "; export p;" +
                  "warpline record -o 'r%q{RANK}.sqlite' -- sh -c 'RANK=0 $p && RANK=1 $p' &&"
                  "warpline record -o run.sqlite --capture-range inner -- $p") == 0);
  CHECK(shell.fileCount() == 3);
  const Traces whole = shell.trace("r1.sqlite");
  CHECK_THAT(outline(whole), mentions("größe") && mentions("| outer") && mentions("| inner") &&
                                 mentions("library | work") && mentions("child"));
  CHECK((only(whole).eventCount() == 6 && only(whole).children(kRootRow).size() == 2 && diagnostics(whole).empty()));
  CHECK_THAT(outline(shell.trace()), mentions("| inner") && mentions("inside"));
  CHECK(only(shell.trace()).eventCount() == 2);
}

TEST_CASE("NVTX payloads keep fields without offsets, longs, large numbers and the event's name") {
  Shell shell;
  CHECK(shell.run("unset WARPLINE_RECORDER; warpline record -o run.sqlite -- " + shellQuoted(WARPLINE_NVTX_PROGRAM) +
                  " payloads") == 0);
  const Traces traces = shell.trace();
  CHECK(attributesOf(traces, "large") == Texts{"t Payload=18446744073709551615"});
  CHECK(attributesOf(traces, "embedded") == Texts{"i flag=1", "i count=-5", "i after=7", "r share=0.5", "t unit=ms"});
  CHECK(attributesOf(traces, "pointed to") == Texts{"i flag=2", "i count=3"});
  CHECK(diagnostics(traces, Severity::Info).count("not_shown") == 0);
}

TEST_CASE("--check asks for the driver before it calls CUPTI, which may crash without one") {
  Shell shell;
  const int status = shell.run("unset WARPLINE_RECORDER; WARPLINE_CUPTI=/no/libcupti.so warpline record --check");
  CHECK(status == 2);
  const bool hasDriver = ::dlopen("libcuda.so.1", RTLD_LAZY) != nullptr;
  CHECK_THAT(shell.output, mentions(hasDriver ? "WARPLINE_CUPTI" : "no NVIDIA driver"));
}
#endif
