#include "timeline/base/derived_cache.h"

#include <future>

#include "tests/support/catch.h"
#include "tests/support/files.h"
#include "tests/support/traces.h"
#include "timeline/analysis/idle/gpu_profile.h"
#include "timeline/query/range_ownership.h"

using namespace warpline;
using namespace warpline::test;

TEST_CASE("a result is made once for each key and type, and the least recently used goes") {
  DerivedCache cache;
  int made = 0;
  const auto square = [&](int key) { return *cache.get<int>(key, Job(), [&] { return ++made, key * key; }); };
  const std::string& lasting = cache.single<std::string>(Job(), [] { return std::string("kept"); });
  CHECK(std::vector{square(1), square(2), square(3), square(4), square(1)} == std::vector{1, 4, 9, 16, 1});
  CHECK(made == 4);
  CHECK(std::vector{square(5), square(1), made} == std::vector{25, 1, 5});
  CHECK(std::vector{square(2), made} == std::vector{4, 6});
  CHECK(&cache.single<std::string>(Job(), [] { return std::string("again"); }) == &lasting);
}

TEST_CASE("a thread that waits for a result can be canceled, and makes it itself if the first one fails") {
  DerivedCache cache;
  std::promise<void> began;
  std::promise<void> release;
  auto first = std::async(std::launch::async, [&] {
    return cache.single<int>(Job(), [&]() -> int {
      began.set_value();
      release.get_future().wait();
      throw Canceled();
    });
  });
  began.get_future().wait();
  Job canceled;
  canceled.cancel();
  CHECK_THROWS_AS(cache.single<int>(canceled, [] { return 1; }), Canceled);
  auto second = std::async(std::launch::async, [&] { return cache.single<int>(Job(), [] { return 2; }); });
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
