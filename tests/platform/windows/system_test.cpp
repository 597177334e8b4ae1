#include "tests/support/command.h"
#include "tests/support/traces.h"
#include "timeline/platform/process.h"

using namespace warpline;
using namespace warpline::test;

TEST_CASE("record names the two ways that work") {
  const Outcome outcome = run({"record", "--", "app.exe"});
  CHECK(outcome.status == ExitStatus::BadInput);
  CHECK_THAT(outcome.err, mentions("WSL 2") && mentions("Nsight Systems"));
}

TEST_CASE("a file opens by any spelling of its path") {
  const std::string native = realPath(writeFile(readFile(dataFile("contexts.sqlite")))).string();
  std::string forward = native;
  std::ranges::replace(forward, '\\', '/');
  for (const std::string& path : {native, forward, R"(\\?\)" + native})
    CHECK(report({"info", path}).at("kernels") == 272);
}

TEST_CASE("a path on a server stays one") {
  CHECK(absolutePath(R"(\\server\share\runs\..\a.json)").string() == R"(\\server\share\a.json)");
}

TEST_CASE("an editor's batch file leads to its program, and is never run itself") {
  const Path folder = newPath("bin");
  std::filesystem::create_directories(folder);
  const std::string batch = writeFile("", folder / "code.cmd").string();
  CHECK(findProgram(batch) == std::nullopt);
  const Path program = writeFile("", folder.parent_path() / "code.exe");
  CHECK(realPath(findProgram(batch).value_or("")) == realPath(program));
}
