#include "tests/support/command.h"
#include "tests/support/files.h"

using namespace warpline;
using namespace warpline::test;

namespace {

std::string loopFile(const std::string& name) { return dataFile("workloads/" + name + ".json.gz").string(); }

ExitStatus gateOf(const std::string& before, const std::string& after) {
  return run({"diff", loopFile(before), loopFile(after), "--fail-step-above", "10"}).status;
}

}  // namespace

TEST_CASE("judgments are about the steady steps unless asked, and totals about the whole trace") {
  const std::string file = loopFile("slow_first_step");
  CHECK(report({"findings", file}).at(0)["code"] == "short_kernels");
  CHECK(report({"findings", file, "--whole-trace"}).at(0)["cost_ns"] > 1.9e9);
  CHECK(report({"sql", file, "SELECT code FROM findings"}).at(0)["code"] == "short_kernels");
  for (const char* command : {"info", "findings", "idle", "path", "predict"}) {
    CHECK_THAT(run({command, file}).out, mentions("It leaves out start-up and warm-up (2.0"));
    CHECK_THAT(run({command, file, "--whole-trace"}).out, !mentions("It leaves out"));
  }
  const Json info = report({"info", file});
  CHECK(info["kernels"] == report({"info", file, "--whole-trace"})["kernels"]);
  CHECK(info["kernels"] > report({"info", file, "--without-warm-up"})["kernels"]);
  CHECK(info["idle_ns"] < 1e9);
  CHECK(run({"info", file, "--whole-trace", "--without-warm-up"}).status == ExitStatus::BadInput);
}

TEST_CASE("info, predict and diff give one step time") {
  const std::string file = dataFile("train_b16.sqlite").string();
  const Json info = report({"info", file});
  CHECK(info["steps_found_by"] == "ranges");
  CHECK(report({"predict", file})["measured_step_ns"] == info["step_ns"]);
  CHECK(report({"predict", file, "--graph", "*"})["predicted_step_ns"].get<double>() ==
        Approx(info["predicted_step_ns"].get<double>()).epsilon(0.005));
  CHECK_THAT(run({"diff", file, file}).out, mentions("A step takes 40.06 ms → 40.06 ms"));
  CHECK_THAT(run({"info", file}).out, mentions("instead of 40.06 ms"));
}

TEST_CASE("the user can say what a step is") {
  const std::string file = loopFile("frames_of_parts");
  const Json tiles = report({"info", file, "--step", "tile"});
  CHECK(tiles["step_ns"].get<double>() == Approx(604e3).epsilon(0.05));
  CHECK(tiles["steps_found_by"] == "user");
  // Most of each step then lies between the ranges.
  CHECK_THAT(report({"info", dataFile("train_b16.sqlite").string(), "--step", "forward"})["verdict"],
             mentions("A step would take about 1"));
  const std::string median = dataFile("programs/median.sqlite.xz").string();
  CHECK(report({"info", median})["steps_found_by"] == "kernels");
  CHECK(report({"info", median, "--step", "iterate"})["step_ns"].get<double>() == Approx(10.8e6).epsilon(0.02));
  CHECK(report({"steps", median, "--steps", "4"}).size() == 4);
  CHECK_THAT(run({"info", file, "--step", "nothing"}).err, mentions("No range named 'nothing'"));
  CHECK_THAT(run({"diff", file, file, "--step", "nothing"}).err, mentions("No range named 'nothing'"));
  CHECK_THAT(run({"info", file, "--steps", "0"}).err, mentions("--steps takes a number"));
}

TEST_CASE("marked steps are found around a checkpoint, and an optimizer's range is no step") {
  CHECK(report({"steps", loopFile("steps_around_a_checkpoint")}).size() == 12);
  for (const Json& step : report({"steps", loopFile("update_is_not_the_step")})) CHECK(step["kernels"] == 11);
}

TEST_CASE("the step gate counts what recurs and what lies between the steps, but not one checkpoint") {
  CHECK(gateOf("accumulation", "accumulation_slower_update") == ExitStatus::ThresholdExceeded);
  CHECK(gateOf("short_pauses", "long_pauses") == ExitStatus::ThresholdExceeded);
  CHECK(gateOf("accumulation", "accumulation_one_checkpoint") == ExitStatus::Done);
}

TEST_CASE("a gate refuses runs whose steps are not alike") {
  const std::string stepless = dataFile("workloads/blocks_below_a_warp.json").string();
  const std::string loop = loopFile("accumulation");
  CHECK_THAT(run({"diff", loop, dataFile("workloads/short_names_of_functors.json").string()}).out,
             mentions("Only the run before has steps"));
  const Outcome gated =
      run({"diff", loop, dataFile("workloads/short_names_of_functors.json").string(), "--fail-step-above", "10"});
  CHECK(gated.status == ExitStatus::BadInput);
  CHECK_THAT(gated.err, mentions("like with like"));
  CHECK(run({"diff", loop, stepless, "--fail-step-above", "1000000", "--whole-trace"}).status == ExitStatus::Done);
}

TEST_CASE("a kernel's name wins over a class's") {
  CHECK(report({"predict", loopFile("kernel_named_like_a_class"), "--kernel", "attention=0.5"})["change_percent"]
            .get<double>() == Approx(-20).margin(3));
}

TEST_CASE("every report can give its first rows, and its scope and notes as JSON") {
  const std::string file = dataFile("train_b16.sqlite").string();
  const Json findings = report({"findings", file, "--top", "1", "--with-notes"});
  CHECK(findings["rows"] == Json::array({report({"findings", file}).at(0)}));
  CHECK(findings["scope"]["from_ns"] > 12e9);
  CHECK_THAT(findings["scope"]["description"], mentions("7 steady steps"));
  CHECK(report({"stats", file, "--top", "2", "--with-notes"})["scope"]["from_ns"].is_null());
  CHECK(report({"info", file, "--top", "2", "--with-notes"})["rows"][0]["top_kernels"].size() == 2);
  CHECK_THAT(report({"predict", file, "--with-notes"})["notes"][0], mentions("as it was recorded"));
  CHECK_THAT(report({"diff", file, file, "--top", "3", "--with-notes"})["notes"][0], mentions("Kernel time per step"));
}
