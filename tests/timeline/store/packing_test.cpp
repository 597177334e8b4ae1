#include <random>

#include "tests/support/catch.h"
#include "timeline/store/event_packer.h"
#include "timeline/store/row_spool.h"

using namespace warpline;

namespace {

/// Sorted and apart, in stretches whose numbers need anything from no bytes to all.
std::vector<RawEvent> randomEvents(unsigned seed, std::size_t count) {
  std::mt19937_64 random(seed);
  std::vector<RawEvent> events;
  std::array<std::uint64_t, 4> masks{};
  Time time{seed % 2 == 0 ? -(std::int64_t{1} << 61) : 0};
  while (events.size() < count) {
    for (std::uint64_t& mask : masks) mask = random() % 150 == 0 ? (std::uint64_t{1} << random() % 50) - 1 : mask;
    const Time start = time + Duration{static_cast<std::int64_t>(random() & masks[0])};
    time =
        start + Duration{events.size() == 700 ? std::int64_t{1} << 60 : static_cast<std::int64_t>(random() & masks[1])};
    events.push_back({start, time, idAt<NameId>(random() & masks[2]),
                      static_cast<std::uint32_t>(~(random() & masks[3])), static_cast<std::uint32_t>(events.size())});
  }
  return events;
}

}  // namespace

TEST_CASE("packed events read back as they were, and are found by their starts") {
  const unsigned seed = GENERATE(range(0U, 6U));
  const std::vector<RawEvent> events = randomEvents(seed, GENERATE(as<std::size_t>(), 1, 63, 64, 65, 3000));
  EventPacker packer;
  for (const RawEvent& event : events) packer.append(event);
  const PackedEvents packed = packer.finish();
  const std::uint32_t first = packer.size() / 3;
  const EventSlice slice = packed.slice({first, packer.size()});
  std::uint64_t sum = 0;
  for (std::uint32_t i = 0; i < packer.size(); ++i) {
    const RawEvent& wanted = events[i];
    const PackedEvent event = i < first ? packed[i] : slice[i - first];
    REQUIRE(std::tuple(event.start(), event.end(), event.name(), event.detail(), event.sumBefore()) ==
            std::tuple(wanted.start, wanted.end, wanted.name, wanted.detail, sum));
    sum += static_cast<std::uint64_t>(event.duration().ns);
    for (const Time time : {wanted.start, wanted.start + Duration{1}}) {
      REQUIRE(packed.firstFrom({first, packer.size()}, time) ==
              std::ranges::lower_bound(events.begin() + first, events.end(), time, {}, &RawEvent::start) -
                  events.begin());
    }
  }
}

TEST_CASE("events of a usual stream take under ten bytes each") {
  EventPacker packer;
  for (std::uint32_t i = 0; i < 6400; ++i)
    packer.append({{std::int64_t{50'000} * i}, {std::int64_t{50'000} * i + 40'000}, idAt<NameId>(i % 200), i % 1000});
  const PackedEvents packed = packer.finish();
  CHECK(packed.blocks.all().size_bytes() + packed.bytes.size() < 64'000);
}

TEST_CASE("every word of a record survives its wait on disk") {
  const std::vector<RawEvent> events = randomEvents(GENERATE(0U, 1U), 5000);
  RowSpool<RawEvent> spool(700);
  for (const RawEvent& event : events) spool.add(RowId{}, event);
  std::vector<RawEvent> read;
  spool.read(RowId{}, [&](std::span<const RawEvent> some) { read.insert(read.end(), some.begin(), some.end()); });
  CHECK(std::ranges::equal(std::as_bytes(std::span(read)), std::as_bytes(std::span(events))));
}
