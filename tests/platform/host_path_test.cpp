#include "timeline/platform/host_path.h"

#include "tests/support/catch.h"
#include "tests/support/files.h"
#include "timeline/store/source_copies.h"

using namespace warpline;
using namespace warpline::test;

TEST_CASE("HOST:PATH is read as scp reads it") {
  const auto [text, host, path] = GENERATE(table<const char*, const char*, const char*>({
      {"gpu1:/runs/a.sqlite", "gpu1", "/runs/a.sqlite"},
      {"ada@gpu1.example.org:runs/12:30.sqlite", "ada@gpu1.example.org", "runs/12:30.sqlite"},
      {"ada@corp@gpu1:a@b", "ada@corp@gpu1", "a@b"},
      {"ada@[fe80::1%eth0]:/a", "ada@fe80::1%eth0", "/a"},
      {"gpu1:~/a", "gpu1", "./a"},
      {"gpu1:", "gpu1", "./"},
      {"gpu1:--force", "gpu1", "./--force"},
      {"ada@g:a", "ada@g", "a"},
  }));
  const HostPath place = asHostPath(text).value_or(HostPath());
  CHECK((place.host == host && place.path == path));
  CHECK(asHostPath(spelledOut(place)).value_or(HostPath()).host == host);
}

TEST_CASE("drives, local paths, web addresses and names that ssh would misread are no hosts") {
  const char* text = GENERATE(R"(C:\runs\a.sqlite)", "c:/runs/a.sqlite", "C:a.sqlite", R"(\\?\C:\a)", "./gpu1:a",
                              "runs/gpu1:a", ":a", "gpu1", "https://example.org/a.json", "-oProxyCommand=x:a",
                              "-l@gpu1:a", "a b:c", "$(id):a", "ada@-x:a", "[::1:a");
  INFO(text);
  CHECK(!asHostPath(text));
}

TEST_CASE("the copy of a source file never lies outside the folder of copies") {
  CHECK(sourceCopyOf("run.sqlite", "/home/ada/a.py") == Path("run.sqlite.sources/home/ada/a.py"));
  CHECK(sourceCopyOf("run.sqlite", "//a/../../../b.py") == Path("run.sqlite.sources/b.py"));
  for (const char* path : {"../a.py", R"(/a\..\..\b.py)", "/C:/a.py", "/a\nb.py"})
    CHECK(!sourceCopyOf("run.sqlite", path));
}
