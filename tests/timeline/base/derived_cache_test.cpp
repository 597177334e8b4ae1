#include "timeline/base/derived_cache.h"

#include <future>

#include "tests/support/catch.h"
#include "tests/support/files.h"
#include "tests/support/traces.h"
#include "timeline/analysis/idle/gpu_profile.h"
#include "timeline/query/range_ownership.h"

using namespace warpline;
using namespace warpline::test;

TEST_CASE("results are kept by name and key, and the least recently used go when their bytes exceed the budget") {
  DerivedCache cache;
  int made = 0;
  const auto square = [&](int key, std::size_t bytes = DerivedCache::kBudgetBytes / 5) {
    return *cache.get<int>(
        "square", key, Job(), [&] { return ++made, key * key; }, [bytes](int) { return bytes; });
  };
  const int& lasting = cache.single<int>("lasting", Job(), [] { return 7; });
  CHECK(std::vector{square(0), square(1), square(2), square(3), square(0)} == std::vector{0, 1, 4, 9, 0});
  CHECK(made == 4);
  CHECK(std::vector{square(4), square(5), square(0), made} == std::vector{16, 25, 0, 6});
  CHECK(std::vector{square(1), made} == std::vector{1, 7});
  // The latest of a name stays however large it is, and pushes the others out.
  CHECK(std::vector{square(9, 2 * DerivedCache::kBudgetBytes), square(9), made, square(1), made} ==
        std::vector{81, 81, 8, 1, 9});
  CHECK(&cache.single<int>("lasting", Job(), [] { return 8; }) == &lasting);
}

TEST_CASE("a thread that waits for a result can be canceled, and makes it itself if the first one fails") {
  DerivedCache cache;
  std::promise<void> began;
  std::promise<void> release;
  auto first = std::async(std::launch::async, [&] {
    return cache.single<int>("number", Job(), [&]() -> int {
      began.set_value();
      release.get_future().wait();
      throw Canceled();
    });
  });
  began.get_future().wait();
  Job canceled;
  canceled.cancel();
  CHECK_THROWS_AS(cache.single<int>("number", canceled, [] { return 1; }), Canceled);
  auto second = std::async(std::launch::async, [&] { return cache.single<int>("number", Job(), [] { return 2; }); });
  release.set_value();
  CHECK_THROWS_AS(first.get(), Canceled);
  CHECK(second.get() == 2);
}

TEST_CASE("reports on one scope share their profiles, and nothing keeps the traces alive") {
  ReportRequest request{open(dataFile("contexts.sqlite"))};
  const std::weak_ptr<const TraceSet> traces = request.traces;
  CHECK(profileGpus(request, Job()) == profileGpus(request, Job()));
  CHECK(profileGpus(request, Job()) != profileGpus({request.traces, {.context = 2}}, Job()));
  CHECK(&RangeOwnership::of(only(request.traces)) == &RangeOwnership::of(only(request.traces)));
  request = {};
  CHECK(traces.expired());
}
