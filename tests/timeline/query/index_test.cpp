#include <random>

#include "tests/support/catch.h"
#include "tests/support/traces.h"
#include "timeline/query/event_bits.h"
#include "timeline/query/hit_test.h"
#include "timeline/query/lane_picture.h"
#include "timeline/store/lane_index.h"

using namespace warpline;
using namespace warpline::test;

namespace {

struct Plain {
  TimeRange span;
  NameId name;
};

/// One lane with instants, equal starts, bursts and pauses, at times near zero, below it, or since 1970.
struct RandomLane {
  std::mt19937_64 random;
  std::vector<Plain> events;
  Traces traces;

  RandomLane(unsigned seed, int count) : random(seed) {
    traces = build([&](TraceBuilder& builder) {
      const RowId row = builder.rows().track(builder.rows().thread(builder.rows().process(1, 1), 1), RowKind::Marks);
      Time time{std::array<std::int64_t, 3>{1, -3'000'000, 1'790'857'026'000'000'000}.at(seed % 3)};
      for (int i = 0, scale = 4; i < count; ++i) {
        if (below(300) == 0) scale = static_cast<int>(below(14));
        time = time + Duration{below(500) == 0 ? below(1 << 24) : below(1 << scale) * below(2)};
        const Duration length{below(5) == 0 ? 0 : below(below(200) == 0 ? 1 << 20 : 1 << scale)};
        events.push_back({{time, time + length}, builder.name(EventKind::Mark, std::to_string(below(1 + below(9))))});
        builder.add(row, {time, time + length, events.back().name});
        time = time + length;
      }
    });
  }

  std::int64_t below(std::int64_t limit) {
    return static_cast<std::int64_t>(random() % static_cast<std::uint64_t>(limit));
  }
  [[nodiscard]] Lane lane() const { return only(traces).storedLanes()[0]; }
  Time nearEvent() {
    return events[static_cast<std::size_t>(below(std::ssize(events)))].span.start + Duration{below(9) - 4};
  }

  /// The busy time, the starts and the two leading names of a bucket, by looking at every event.
  [[nodiscard]] auto scan(TimeRange bucket) const {
    std::map<NameId, Duration> times;
    Duration busy;
    std::uint32_t starts = 0;
    for (const Plain& event : events) {
      const Duration inside = event.span.clippedTo(bucket).length();
      if (inside.ns > 0 || bucket.contains(event.span.start)) times[event.name] += inside;
      if (bucket.contains(event.span.start)) ++starts;
      busy += inside;
    }
    std::vector<NameTime> ranked(2, {NameId::None, {-1}});
    for (const auto& [name, time] : times) ranked.push_back({name, time});
    std::ranges::sort(ranked, [](const NameTime& a, const NameTime& b) { return a.leads(b); });
    return std::tuple(busy.ns, starts, ranked[0].name, ranked[1].name);
  }
};

}  // namespace

TEST_CASE("a lane's picture equals a plain scan at every zoom") {
  RandomLane sample(GENERATE(range(0U, 9U)), 4000);
  REQUIRE(only(sample.traces).storedLanes().size() == 1);
  NameTally tally(only(sample.traces).nameCount());
  LanePicture picture;
  for (int step = 0; step < 44; ++step) {
    const double nsPerPixel = 0.1 * std::pow(1.7, step);
    const Resolution resolution(nsPerPixel);
    const Time start = sample.nearEvent() - Duration{std::llround(20 * nsPerPixel)};
    const TimeRange view{start, start + Duration{std::llround(100 * nsPerPixel)}};
    pictureOf(sample.lane(), view, resolution, tally, picture);
    CAPTURE(nsPerPixel, view.start.ns);
    for (const BusyColumn& column : picture.columns) {
      REQUIRE(std::tuple(column.busy.ns, column.events.size(), column.leader, column.runnerUp) ==
              sample.scan(column.bucket));
    }
    std::size_t unseen = 0;
    for (std::uint32_t i = 0; i < sample.events.size(); ++i) {
      const TimeRange span = sample.events[i].span;
      if (span.clippedTo(view).empty() && !view.contains(span.start)) continue;
      const auto holdsIt = [&](const BusyColumn& column) {
        return column.bucket.contains(std::max(span.start, view.start));
      };
      const bool isSeen = span.length() >= resolution.wide
                              ? std::ranges::count(picture.events, i, &WideEvent::index) == 1
                              : std::ranges::any_of(picture.columns, holdsIt);
      if (!isSeen) ++unseen;
    }
    REQUIRE(unseen == 0);
  }
}

TEST_CASE("busy time and hit tests equal a plain scan") {
  RandomLane sample(GENERATE(range(0U, 6U)), 2000);
  for (int i = 0; i < 200; ++i) {
    const Time a = sample.nearEvent();
    const Time b = sample.nearEvent();
    const TimeRange range{std::min(a, b), std::max(a, b)};
    REQUIRE(sample.lane().busyTime(range).ns == std::get<0>(sample.scan(range)));
    REQUIRE(sample.lane().startingIn(range).size() == std::get<1>(sample.scan(range)));
    const auto distance = [a](const Plain& event) {
      return std::max({event.span.start - a, a - event.span.end, Duration{}});
    };
    const Duration nearest = distance(*std::ranges::min_element(sample.events, {}, distance));
    const std::optional<std::uint32_t> hit = eventNear(sample.lane(), a, {2});
    REQUIRE(hit.has_value() == (nearest.ns <= 2));
    if (hit) REQUIRE(distance(sample.events[*hit]) == nearest);
  }
}

TEST_CASE("the work of a picture follows its pixels, not the lane's events") {
  RandomLane sample(1, 400'000);
  NameTally tally(only(sample.traces).nameCount());
  LanePicture picture;
  constexpr int kPixels = 1000;
  for (int step = 0; step < 60; ++step) {
    const double nsPerPixel = std::pow(1.4, step);
    pictureOf(sample.lane(),
              {sample.events[0].span.start, sample.events[0].span.start + Duration{std::llround(kPixels * nsPerPixel)}},
              Resolution(nsPerPixel), tally, picture);
    CHECK(picture.work <= 2 * kScanLimit * kPixels);
  }
}

TEST_CASE("a counter keeps its lowest and highest value over any stretch") {
  std::mt19937 random(7);
  std::vector<double> values(3001);
  std::ranges::generate(values, [&] { return static_cast<double>(random() % 100000); });
  RowId row{};
  const Traces traces = build([&](TraceBuilder& builder) {
    row = builder.counter(builder.rows().gpu(0), "load", CounterUnit::Number);
    for (std::size_t i = values.size(); i-- > 0;)
      builder.addSample(row, {{static_cast<std::int64_t>(10 * i)}, values[i]});
  });
  for (int i = 0; i < 500; ++i) {
    const auto from = static_cast<std::int64_t>(random() % 30000);
    const std::int64_t to = from + 1 + static_cast<std::int64_t>(random()) % (30000 - from);
    const auto [lowest, highest] = std::minmax_element(values.begin() + from / 10, values.begin() + (to - 1) / 10 + 1);
    REQUIRE(only(traces).counterOf(row).spanDuring({{from}, {to}}) == ValueSpan{*lowest, *highest});
  }
}

TEST_CASE("a set of events counts and finds its members") {
  std::mt19937 random(3);
  EventBits bits(6400);
  std::vector<std::uint32_t> members;
  for (std::uint32_t i = 0; i < 6400; i += 1 + static_cast<std::uint32_t>(random() % (i < 3000 ? 3 : 300)))
    bits.insert(members.emplace_back(i));
  bits.seal();
  for (std::uint32_t rank = 0; rank < members.size(); ++rank)
    REQUIRE(std::pair(bits.select(rank), bits.countBefore(members[rank])) == std::pair(members[rank], rank));
  CHECK(bits.count({0, 6400}) == members.size());
}
