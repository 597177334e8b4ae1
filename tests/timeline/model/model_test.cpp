#include <random>

#include "tests/support/catch.h"
#include "timeline/base/number_parsing.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "timeline/model/column.h"
#include "timeline/model/duration_summary.h"
#include "timeline/names/kernel_name.h"

using namespace warpline;

TEST_CASE("times are read from their digits, to the nearest nanosecond") {
  CHECK(parseScaled("1790857026000000.123", 3) == 1790857026000000123);
  CHECK(parseScaled("1.790857026000000123e15", 3) == 1790857026000000123);
  CHECK(parseScaled("0.0005", 3) == 1);
  CHECK(parseScaled("-12.34449", 3) == -12344);
  CHECK(parseScaled("1e400", 3) == std::numeric_limits<std::int64_t>::max());
  for (const char* bad : {"", "inf", "NaN", "1e", ".", "12x"}) CHECK_FALSE(parseScaled(bad, 3));
  CHECK(parseDuration(formatTime({1060123456})) == Duration{1060123456});
  CHECK(parseBytes("1.5 MiB") == 1572864);
}

TEST_CASE("figures read as people write them") {
  CHECK(formatDuration(282000.0) == "282.0 µs");
  CHECK(formatDuration(999999.0) == "1.00 ms");
  CHECK(formatBytes(4000) == "3.91 KiB");
  CHECK(formatCount(-1234567) == "-1,234,567");
  CHECK(oneLine("größe\x1B[0m", 7) == "größe …");
  CHECK(toValidUtf8("a\xFF\xC0\x80") == "a\uFFFD\uFFFD\uFFFD");
}

TEST_CASE("a short name is what tells a kernel from others, in either spelling") {
  const auto [full, wanted] = GENERATE(table<std::string, std::string>(
      {{"void sph::density<96, float>(float const*, float*)", "sph::density<96, float>"},
       {"void sph::density<(int)96, float>(const T2 *, T2 *)", "sph::density<96, float>"},
       {"void (anonymous namespace)::k<true, 3ul, unsigned int>(int)", "k<true, 3, unsigned int>"},
       {"void <unnamed>::k<(bool)1, (unsigned long)3, unsigned int>(int)", "k<true, 3, unsigned int>"},
       {"void at::native::vectorized_elementwise_kernel<8, at::native::CUDAFunctor_add<c10::BFloat16>, "
        "std::array<char*, 3ul> >(int)",
        "add<BFloat16>"},
       {"void at::native::elementwise_kernel<128, 4, "
        "at::native::gpu_kernel_impl_nocast<at::native::direct_copy_kernel_cuda(at::TensorIteratorBase&)::"
        "{lambda()#3}::operator()() const::{lambda(float)#1}>(at::TensorIteratorBase&)::{lambda(int)#1}>(int)",
        "direct_copy"},
       {"void run<advance(int)::[lambda(int) (instance 2)]>(T1)", "advance#2"},
       {"ampere_sgemm_128x64_nn", "ampere_sgemm_128x64_nn"},
       {"my pass (second try)", "my pass (second try)"},
       {"broken<(int(", "broken<(int("}}));
  CHECK(shortKernelName(full) == wanted);
}

TEST_CASE("a search from any hint finds what a plain search does") {
  const std::vector<int> values{1, 1, 2, 4, 4, 4, 5, 7, 7, 8, 9, 9, 9, 9, 12, 13, 15, 15, 16, 20, 21, 21, 22, 30};
  const Column<int> column(values);
  for (std::uint32_t hint = 0; hint <= values.size(); ++hint) {
    for (int wanted = 0; wanted < 32; ++wanted) {
      REQUIRE(column.partitionPointNear(hint, [&](int value) { return value < wanted; }) ==
              std::ranges::lower_bound(values, wanted) - values.begin());
    }
  }
}

TEST_CASE("quantiles found by histograms equal those of a sorted copy") {
  std::mt19937_64 random(GENERATE(range(1U, 13U)));
  std::vector<std::vector<std::int64_t>> groups;
  for (const std::size_t size : {1UL, 2UL, 511UL, 512UL, 513UL, 2046UL, 20000UL}) {
    const std::uint64_t spread = std::uint64_t{1} << (random() % 46);
    std::generate_n(std::back_inserter(groups.emplace_back()), size,
                    [&] { return static_cast<std::int64_t>(random() % spread >> (random() % 8)); });
  }
  const auto summaries = summarizeGroups(GENERATE(1, 4), [&](Shard shard, DurationSummarizer& summarizer) {
    for (std::size_t g = 0; g < groups.size(); ++g) {
      const IndexRange mine = shard.of(groups[g].size());
      for (std::uint32_t i = mine.first; i < mine.last; ++i) summarizer.add(g, {groups[g][i]}, {{}, idAt<EventId>(i)});
    }
  });
  for (std::size_t g = 0; g < groups.size(); ++g) {
    std::vector<std::int64_t>& sorted = groups[g];
    const DurationSummary& got = summaries[g];
    CHECK(indexOf(got.longestEvent.event) == std::ranges::max_element(sorted) - sorted.begin());
    double squares = 0;
    for (const std::int64_t value : sorted) squares += std::pow(static_cast<double>(value) - got.mean(), 2);
    CHECK(got.deviation * got.deviation * static_cast<double>(got.count - 1) == Approx(squares));
    std::ranges::sort(sorted);
    const std::size_t n = sorted.size();
    CHECK(std::vector{got.shortest.ns, got.lowMedian.ns, got.highMedian.ns, got.p95.ns, got.p99.ns, got.longest.ns} ==
          std::vector{sorted[0], sorted[(n - 1) / 2], sorted[n / 2], sorted[n - 1 - n / 20], sorted[n - 1 - n / 100],
                      sorted.back()});
  }
}

TEST_CASE("names keep what tells them apart") {
  CHECK(shortKernelName("void k<unsigned long long>(int)") == "k<unsigned long long>");
  CHECK(shortKernelName("gemm [128x64]") == "gemm [128x64]");
  CHECK(oneLine("a\xC2\x9B"
                "2J \xC2\xB5s",
                20) == "a 2J \xC2\xB5s");
}
