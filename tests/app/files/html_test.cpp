#include "app/files/html/html_page.h"
#include "app/files/html/html_report.h"
#include "tests/support/catch.h"
#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/scene.h"

using namespace warpline;
using namespace warpline::test;

TEST_CASE("a report has the verdict, the findings, pictures and tables, and refers to no other file") {
  const Path page = newPath("run.html");
  REQUIRE(run({"export", dataFile("train_b16.sqlite"), "-o", page}).status == ExitStatus::Done);
  const std::string html = readFile(page);
  const Json steady = report({"info", dataFile("train_b16.sqlite"), "--without-warm-up"});
  CHECK_THAT(html, mentions(escapedHtml(steady["verdict"].get<std::string>())));
  CHECK_THAT(html, mentions(escapedHtml(steady["findings"][0]["message"].get<std::string>())));
  for (const char* part : {"<svg", "Kernels</h3>", "Critical path</h3>", "Idle time by cause</h3>", "Ranges</h3>",
                           "CUDA calls</h3>", "Copies and fills</h3>"})
    CHECK_THAT(html, mentions(part));
  for (const char* part : {"<script", "src=", "href=", "url(", "tests/data"}) CHECK_THAT(html, !mentions(part));
  CHECK(run({"export", dataFile("train_b16.sqlite"), "-o", page}).status == ExitStatus::BadInput);
}

TEST_CASE("names and notes stay text in a report") {
  const std::string name = "\"'><script>a&b</script>";
  const Traces traces = stage([&](Scene& scene) {
    scene.range({0, 9000}, name);
    scene.kernel({10, 1000}, {.name = name});
    scene.kernel({7000, 8000}, {.name = name});
  });
  std::string html;
  writeHtmlReport(
      {traces}, std::vector<Bookmark>{{traces->extent(), name}}, [&](std::string_view text) { html += text; }, Job());
  CHECK_THAT(html, mentions("&#34;&#39;&#62;&#60;script&#62;a&#38;b") && !mentions("<script") && !mentions("</script"));
}

TEST_CASE("diff writes a report on both runs, and an empty scope gives one too") {
  const Path page = newPath("runs.html");
  const Outcome outcome = run({"diff", dataFile("contexts.sqlite"), dataFile("graph_level.sqlite"), "-o", page});
  REQUIRE(outcome.status == ExitStatus::Done);
  CHECK_THAT(readFile(page),
             mentions(escapedHtml(outcome.out.substr(0, outcome.out.find('\n')))) && mentions("The run after"));
  CHECK_THAT(run({"diff", dataFile("contexts.sqlite"), dataFile("contexts.sqlite"), "-o", newPath("a.json")}).err,
             mentions("only as HTML"));
  REQUIRE(run({"export", dataFile("contexts.sqlite"), "-o", page, "--force", "--from", "90s"}).status ==
          ExitStatus::Done);
  CHECK_THAT(readFile(page), mentions("0 kernels"));
}

TEST_CASE("a report has the counters and the source lines, in words") {
  const Path file = newPath("report.html");
  REQUIRE(run({"export", dataFile("bottlenecks_counters.sqlite").string(), "-o", file.string()}).status ==
          ExitStatus::Done);
  CHECK_THAT(readFile(file),
             mentions("by their counters") && mentions(">bank conflicts<") && mentions("Compute-bound"));
  const Path withStacks = newPath("report.html");
  REQUIRE(run({"export", dataFile("torch_stacks.json.gz").string(), "-o", withStacks.string()}).status ==
          ExitStatus::Done);
  CHECK_THAT(readFile(withStacks), mentions("Source lines") && mentions(">train.py:"));
}
