#include "tests/support/command.h"
#include "tests/support/ranks.h"
#include "timeline/store/cache.h"

using namespace warpline;
using namespace warpline::test;

TEST_CASE("after index, the table of ranks is the same and reads no events of an ordinary rank") {
  const Path ranks = generateRanks(5, 1);
  const Json expected = report({"ranks", ranks});
  const Json ofLaterPart = report({"ranks", ranks, "--from", "50ms"});
  REQUIRE(run({"index", ranks}).status == ExitStatus::Done);
  CHECK(report({"ranks", ranks, "--from", "50ms"}) == ofLaterPart);

  // The straggler is compared with the median rank, so the events of those two are still read.
  const auto unreadStores = [&] {
    int unread = 0;
    for (int rank = 0; rank < 5; ++rank) {
      const Path store = only(open(ranks / ("rank" + std::to_string(rank) + ".sqlite"))).store();
      std::string damaged = readFile(store);
      damaged[damaged.size() * 3 / 10] ^= 1;
      writeFile(damaged, store);
      CHECK(report({"ranks", ranks}) == expected);
      if (readFile(store) != damaged) continue;
      ++unread;
      std::filesystem::remove(store);
    }
    return unread;
  };
  CHECK(unreadStores() == 3);

  const Path summary = summaryOfStore(only(open(ranks / "rank0.sqlite")).store());
  std::string altered = readFile(summary);
  altered[altered.size() / 2] ^= 1;
  writeFile(altered, summary);
  CHECK(unreadStores() == 0);
}
