#include "tests/support/catch.h"
#include "tests/support/command.h"

using namespace warpline;
using namespace warpline::test;

TEST_CASE("the shell is offered commands, flags and choices, and nothing where a file goes") {
  CHECK(run({"--complete", "pre"}).out == "predict\tWhat a change to the program would gain\n");
  CHECK_THAT(run({"--complete", "stats", "run.json", "--witho"}).out, Catch::StartsWith("--without-warm-up\t"));
  CHECK(run({"--complete", "stats", "--format", ""}).out == "table\t\ncsv\t\njson\t\n");
  CHECK_THAT(run({"--complete", "stats", "--without-warm-up", "--b"}).out, Catch::StartsWith("--by\t"));
  CHECK(run({"--complete", "stats", ""}).out.empty());
  CHECK(run({"--complete", "export", "-o", ""}).out.empty());
  CHECK(run({"--complete", "record", "--", "python", "--"}).out.empty());
  CHECK(run({"--complete"}).out.empty());
}
