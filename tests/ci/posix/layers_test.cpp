#include "tests/support/catch.h"
#include "tests/support/files.h"
#include "tests/support/stand_in.h"

using namespace warpline;
using namespace warpline::test;

namespace {

/// The project's scripts, a file in which idle includes steps, and the given one.
Path projectWith(const Path& file, const std::string& line) {
  namespace fs = std::filesystem;
  Path root = newPath().parent_path();
  for (const Path& path : {file, Path("timeline/analysis/idle/b.h"), Path(".ci/check_layers.py")})
    fs::create_directories((root / path).parent_path());
  for (const char* script : {"dev", ".ci/check_layers.py"}) fs::copy_file(sourceFile(script), root / script);
  writeFile("#include \"timeline/analysis/steps/steps.h\"\n", root / "timeline/analysis/idle/b.h");
  writeFile("\n" + line + "\n", root / file);
  return root;
}

}  // namespace

TEST_CASE("an include across the layers fails ./dev lint") {
  const auto [file, included, message] = GENERATE(table<const char*, const char*, const char*>({
      {"timeline/model/a.cpp", "\"timeline/store/cache.h\"",
       "timeline/model/a.cpp:2: timeline/store/cache.h: timeline/model may not include timeline/store"},
      {"timeline/base/a.h", "<timeline/model/trace.h>", "timeline/base may not include timeline/model"},
      {"importers/nsys/a.cpp", "\"timeline/query/scope.h\"", "importers may not include timeline/query"},
      {"timeline/analysis/idle/a.cpp", "<QString>", "timeline/analysis may not use Qt"},
      {"app/cli/a.cpp", "\"views/session/session.h\"", "app/cli may not include views/session"},
      {"views/panel/a.cpp", "\"tests/support/files.h\"", "views may not include tests/support"},
      {"timeline/query/a.cpp", "\"../table/table.h\"", "by its path from the root"},
      {"timeline/misc/a.cpp", "<vector>", "its folder is in no layer"},
      {"timeline/analysis/steps/a.cpp", "\"timeline/analysis/idle/b.h\"", "these folders include each other"},
  }));
  const Path root = projectWith(file, std::string("#include ") + included);
  const auto [status, output] = outcomeOf(root / "dev", {"lint"});
  CHECK(status == 1);
  CHECK_THAT(output, mentions(message));
}

TEST_CASE("an include of a lower layer passes, however far below") {
  const Path root = projectWith("timeline/sql/a.cpp", "#include \"timeline/base/text.h\"");
  CHECK(outcomeOf("/usr/bin/python3", {root / ".ci/check_layers.py"}) == std::pair(0, std::string()));
}

TEST_CASE("only the platform folder may ask which system it is") {
  const auto [file, status] = GENERATE(table<const char*, int>({{"app/cli/a.cpp", 1}, {"timeline/platform/a.h", 0}}));
  const Path root = projectWith(file, GENERATE("#ifdef _WIN32", "#if defined(_MSC_VER)", "#include <windows.h>"));
  CHECK(outcomeOf("/usr/bin/python3", {root / ".ci/check_layers.py"}).first == status);
}
