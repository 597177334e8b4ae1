#include "tests/support/command.h"
#include "tests/support/store_forger.h"
#include "tests/support/traces.h"
#include "timeline/store/store_file.h"

using namespace warpline;
using namespace warpline::test;

TEST_CASE("the store of every trace in the project passes the check of its structure") {
  int checked = 0;
  for (const Path& folder : {dataFile(""), dataFile("ranks"), dataFile("fuzz"), sourceFile("resources/samples")}) {
    for (const Path& file : std::filesystem::directory_iterator(folder)) {
      Traces traces;
      try {
        traces = open(file);
      } catch (const InputError&) {
        continue;
      }
      INFO(file);
      CHECK_NOTHROW(openForeignStore((*traces)[TraceId{}].store(), Job()));
      ++checked;
    }
  }
  CHECK(checked > 20);
}

TEST_CASE("a store with right checksums and an id that points outside its table is refused, and kept") {
  StoreForger forger(readFile(only(open(dataFile("contexts.sqlite"))).store()));
  REQUIRE(run({"stats", writeFile(forger.sealed(), newPath("intact.warpline"))}).status == ExitStatus::Done);
  // These columns are the children of rows, the names, the launches and the lanes.
  std::ranges::fill(forger.column(GENERATE(3, 5, 8, 13)).first(8), '\x7F');
  const Path forged = writeFile(forger.sealed(), newPath("forged.warpline"));
  CHECK_NOTHROW(openStore(writeFile(forger.sealed()))->facts());
  const Outcome outcome = run({"stats", forged});
  CHECK(outcome.status == ExitStatus::BadInput);
  CHECK_THAT(outcome.err, mentions("damaged"));
  CHECK(std::filesystem::exists(forged));
}
