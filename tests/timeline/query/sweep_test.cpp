#include <random>
#include <set>

#include "tests/support/catch.h"
#include "tests/support/traces.h"
#include "timeline/model/no_disk_wait.h"
#include "timeline/query/lane_picture.h"
#include "timeline/query/lane_sweep.h"
#include "timeline/query/range_ownership.h"
#include "timeline/query/range_projection.h"

using namespace warpline;
using namespace warpline::test;

TEST_CASE("a sweep has open what a scan has, wherever it moves") {
  std::mt19937_64 random(GENERATE(1, 2, 3));
  const auto below = [&random](std::int64_t limit) { return static_cast<std::int64_t>(random() % limit); };
  const Traces traces = build([&](TraceBuilder& builder) {
    const RowId row = builder.rows().track(builder.rows().thread(builder.rows().process(1, 1), 1), RowKind::Ranges);
    for (int i = 0; i < 400; ++i) {
      const Time start{1 + below(2000)};
      builder.add(row, {start, start + Duration{below(i % 20 == 0 ? 1500 : 12)}, builder.name(EventKind::Range, "r")});
    }
  });
  const Trace& trace = only(traces);
  LaneSweep sweep;
  for (const Lane lane : trace.storedLanes()) sweep.addLane(lane);
  Time time;
  std::vector<EventId> stack;
  std::size_t keptInAll = 0;
  for (int move = 0; move < 1500; ++move) {
    time = move % 100 == 0 ? Time{below(2000)} : time + Duration{below(move % 7 == 0 ? 90 : 3)};
    std::vector<std::tuple<Time, std::int64_t, EventId>> expected;
    Time next = kAllTime.end;
    for (std::size_t i = 0; i < trace.eventCount(); ++i) {
      const Event event = trace.event(idAt<EventId>(i));
      if (event.span().contains(time)) expected.emplace_back(event.start, -event.end().ns, event.id);
      if (event.start > time) next = std::min(next, event.start);
    }
    std::ranges::sort(expected);
    sweep.moveTo(time);
    REQUIRE(sweep.nextStart() == next);
    const LaneSweep::Open* inner = sweep.innermost();
    REQUIRE((inner == nullptr ? EventId::None : inner->id) ==
            (expected.empty() ? EventId::None : std::get<EventId>(expected.back())));
    if (move % 5 != 0) continue;
    // A reader that keeps what the sweep says is unchanged, and takes only the rest, must have the whole stack.
    const std::span<const LaneSweep::Open> open = sweep.all();
    REQUIRE(sweep.kept() <= std::min(stack.size(), open.size()));
    stack.resize(sweep.kept());
    keptInAll += sweep.kept();
    for (const LaneSweep::Open& event : open.subspan(sweep.kept())) stack.push_back(event.id);
    REQUIRE(std::ranges::equal(stack, expected, {}, {}, [](const auto& one) { return std::get<EventId>(one); }));
  }
  CHECK(keptInAll > 300);
}

TEST_CASE("a range owns the same calls of helper threads, whether they are few or many") {
  const int helpers = GENERATE(3, 60);
  const Traces traces = build([&](TraceBuilder& builder) {
    RowTree& rows = builder.rows();
    for (int i = 0; i < 600; ++i)
      addLaunch(builder, rows.thread(rows.process(1, 1), 2 + i % helpers), 1000 + std::int64_t{i} * 1000, 10);
    const RowId ranges = rows.track(rows.thread(rows.process(1, 1), 1), RowKind::Ranges);
    builder.add(ranges, {{5000}, {12'000}, builder.name(EventKind::Range, "short")});
    builder.add(ranges, {{100'000}, {400'001}, builder.name(EventKind::Range, "long")});
  });
  const Trace& trace = only(traces);
  Seeker seeker(trace);
  for (const auto& [name, expected] : {std::pair("short", 7U), {"long", 301U}}) {
    const EventId range = eventNamed(traces, name).event;
    std::uint32_t calls = 0;
    RangeOwnership::of(trace).forEachCalls(trace.event(range), trace.rowOf(range), seeker,
                                           [&calls](IndexRange ids) { calls += ids.size(); });
    CHECK(calls == expected);
  }
}

TEST_CASE("ranges that are projected for a part of a run lie where they do for the whole") {
  const Traces traces = open(dataFile("train_b16.sqlite"));
  const Trace& trace = only(traces);
  const TimeRange busiest = trace.facts().busiest;
  const TimeRange running{busiest.start + busiest.length() / 4, busiest.end - busiest.length() / 4};
  const auto project = [&](TimeRange launching) {
    std::set<std::tuple<EventId, Time, Time>> pieces;
    projectRanges(trace, launching, Job(), [&](RowId /*context*/, const ProjectedRange& piece) {
      const TimeRange call = trace.event(piece.range).span();
      if (piece.span.clippedTo(running) == piece.span && call.clippedTo(running) == call)
        pieces.emplace(piece.range, piece.span.start, piece.span.end);
    });
    return pieces;
  };
  const TimeRange launching = launchingTimeOf(trace, running);
  CHECK(launching.length() < trace.facts().extent.length());
  CHECK(project(kAllTime).size() > 2);
  CHECK((project(launching) == project(kAllTime)));
}

TEST_CASE("a lane whose events are on disk is drawn from coarser cells, without waiting") {
  const Traces traces = build([](TraceBuilder& builder) {
    const RowId row = builder.rows().track(builder.rows().thread(builder.rows().process(1, 1), 1), RowKind::Ranges);
    for (std::int64_t i = 1; i < 5000; ++i)
      builder.add(row, {{i * 100}, {i * 100 + 50}, builder.name(EventKind::Range, "r")});
  });
  LaneColumns columns = *only(traces).storedLanes().columns;
  const BlockGuard disk(columns.events.bytes.all(), [](std::size_t /*block*/) {
    if (NoDiskWait::isActive()) throw NotInMemory();
  });
  columns.events.bytes = Column<std::byte>(columns.events.bytes.all(), &disk);
  const Lane lane(columns, 0);
  const TimeRange range{{100'000}, {110'000}};
  NameTally tally(only(traces).nameCount());
  LanePicture picture;
  CHECK_FALSE(quickPictureOf(lane, range, Resolution(10), tally, picture));
  REQUIRE_FALSE(picture.columns.empty());
  CHECK(picture.columns[0].busy.real() / picture.columns[0].bucket.length().real() == Approx(0.5).margin(0.02));
  pictureOf(lane, range, Resolution(10), tally, picture);
  CHECK(quickPictureOf(lane, range, Resolution(10), tally, picture));
  CHECK(picture.events.size() == 100);
}
