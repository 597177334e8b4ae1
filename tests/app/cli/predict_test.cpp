#include <numeric>

#include "tests/support/command.h"
#include "tests/support/files.h"

using namespace warpline;
using namespace warpline::test;

namespace {

std::string training() { return dataFile("train_b16.sqlite").string(); }

}  // namespace

TEST_CASE("The rows of path add up to the measured time, largest first") {
  const Json unchanged = report({"predict", training()});
  CHECK(unchanged["replayed_ns"] == unchanged["measured_ns"]);
  CHECK(unchanged["change_percent"] == 0);
  for (const char* by : {"kind", "name", "segment"}) {
    std::vector<std::int64_t> totals;
    for (const Json& row : report({"path", training(), "--by", by})) totals.push_back(row["total_ns"]);
    CHECK(std::accumulate(totals.begin(), totals.end(), std::int64_t{}) == unchanged["measured_ns"]);
    CHECK(std::ranges::is_sorted(totals, std::greater<>()));
  }
}

TEST_CASE("Changes go together, before or after the file") {
  const Json one = report({"predict", "--host", "*=0.25", training(), "--without-warm-up"});
  const Json two = report({"predict", training(), "--without-warm-up", "--kernel", "*=0.5", "--host", "*=0.25",
                           "--drop", "cudaStreamSynchronize"});
  CHECK(one["predicted_ns"] < one["measured_ns"]);
  CHECK(two["predicted_ns"] < one["predicted_ns"]);
  CHECK(two["predicted_step_ns"] < two["measured_step_ns"]);
  CHECK(two["changes"].size() == 3);
  CHECK_THAT(two["assumptions"].dump(), Catch::Contains("Check that the program is right") &&
                                            Catch::Contains("do not slow each other") &&
                                            Catch::Contains("as it was recorded"));
}

TEST_CASE("A change that is wrong, or applies to nothing, is refused") {
  for (const auto& [flag, value, message] :
       std::initializer_list<std::array<const char*, 3>>{{"--kernel", "halo", "not a name and a factor"},
                                                         {"--kernel", "halo=-1", "not a name and a factor"},
                                                         {"--host", "=2", "not a name and a factor"},
                                                         {"--pinned", "0", "not a rate"},
                                                         {"--kernel", "halo=0.5", "named “halo”"},
                                                         {"--drop", "cudaNothing", "named “cudaNothing”"},
                                                         {"--graph", "nowhere", "named “nowhere”"}}) {
    const Outcome outcome = run({"predict", training(), flag, value});
    CHECK(outcome.status == ExitStatus::BadInput);
    CHECK_THAT(outcome.err, Catch::Contains(message));
  }
}

TEST_CASE("The verdict heads info") {
  const Json info = report({"info", training()});
  CHECK_THAT(info["verdict"], Catch::StartsWith("Launch the kernels as a CUDA graph. A step would take about 15 ms"));
  CHECK_THAT(run({"info", training()}).out, Catch::StartsWith(info["verdict"]));
}
