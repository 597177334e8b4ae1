#include "tests/support/command.h"
#include "tests/support/traces.h"

using namespace warpline;
using namespace warpline::test;

namespace {

std::string recording() { return dataFile("kernels_samples.sqlite").string(); }

Json firstRowOf(const Json& rows, std::string_view kernel) {
  const auto found =
      std::find_if(rows.begin(), rows.end(), [&](const Json& row) { return row["short_name"] == kernel; });
  REQUIRE(found != rows.end());
  return *found;
}

}  // namespace

TEST_CASE("each textbook mistake has its line and its cause, and its fixed twin has no cause") {
  struct Mistake {
    const char* kernel;
    int line;
    const char* cause;
    const char* twin;
  };
  const Json lines = report({"hotspots", recording()});
  const Json verdicts = report({"counters", recording()});
  for (const Mistake& mistake :
       std::initializer_list<Mistake>{{"product_naive", 19, "no_reuse", "product_tiled"},
                                      {"transpose_naive", 44, "uncoalesced", "transpose_tiled"},
                                      {"histogram_global", 57, "atomics", "histogram_shared"},
                                      {"decay_double", 72, "fp64", "decay_float"},
                                      {"density_unsorted", 88, "uncoalesced", "density_sorted"},
                                      {"tally_indexed", 103, "local_memory", "tally_counted"},
                                      {"sum_by_first_thread", 121, "barrier", "sum_by_shuffles"},
                                      {"invert_bytes", 138, "narrow_access", "invert_vectors"},
                                      {"wrap_divided", 148, "slow_instructions", "wrap_masked"}}) {
    INFO(mistake.kernel);
    CHECK(firstRowOf(lines, mistake.kernel)["line"] == mistake.line);
    CHECK(firstRowOf(verdicts, mistake.kernel)["causes"] == Json::array({mistake.cause}));
    CHECK(firstRowOf(verdicts, mistake.twin)["causes"].empty());
  }
  CHECK_THAT(firstRowOf(verdicts, "transpose_tiled")["verdict"].get<std::string>(), mentions("These were checked"));
  CHECK(firstRowOf(lines, "density_unsorted")["waiting_line"] == 89);
}

TEST_CASE("a run that was measured throughout gets a verdict on its kernels") {
  CHECK_THAT(report({"info", recording()})["verdict"].get<std::string>(),
             Catch::StartsWith("Do without local memory in “tally_indexed” at kernels.cu:103.") &&
                 mentions("cannot tell what the run would gain"));
}

TEST_CASE("an exported database keeps the samples") {
  const std::string again = newPath("again.sqlite").string();
  REQUIRE(run({"export", recording(), "-o", again}).status == ExitStatus::Done);
  CHECK(report({"hotspots", again}) == report({"hotspots", recording()}));
}

TEST_CASE("a trace without samples says how to get them") {
  CHECK_THAT(run({"hotspots", dataFile("contexts.sqlite").string()}).out, mentions("--kernel-samples"));
}

TEST_CASE("Nsight Compute's CSV opens as its window saves it, with a launch in each column") {
  const Json rows = report({"counters", dataFile("ncu_window.csv").string()});
  REQUIRE(rows.size() == 2);
  CHECK(rows[0]["name"] == "scale(float*, int)");
  CHECK(rows[0]["measured_ns"] == 120'500);
  CHECK(rows[0]["grid_y"] == 2);
  CHECK(rows[0]["bound"] == "memory");
  CHECK(rows[1]["bound"] == "compute");
}
