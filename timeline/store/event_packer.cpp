#include "timeline/store/event_packer.h"

namespace warpline {

void EventPacker::pack(std::span<const RawEvent> events) {
  const auto between = [](Time from, Time to) {
    return static_cast<std::uint64_t>(to.ns) - static_cast<std::uint64_t>(from.ns);
  };
  EventBlock block{.leastStart = events[0].start, .sumBefore = sum_, .leastDetail = events[0].detail};
  Time latestStart = block.leastStart;
  std::uint32_t largestDetail = 0;
  std::uint32_t nameBits = 0;
  std::uint64_t sumBits = 0;
  for (const RawEvent& event : events) {
    block.leastStart = std::min(block.leastStart, event.start);
    latestStart = std::max(latestStart, event.start);
    block.leastDetail = std::min(block.leastDetail, event.detail);
    largestDetail = std::max(largestDetail, event.detail);
    nameBits |= indexOf(event.name);
    sum_ += between(event.start, event.end);
    sumBits |= sum_ - block.sumBefore;
  }
  block.startBytes = packedBytesFor(between(block.leastStart, latestStart));
  block.nameBytes = packedBytesFor(nameBits);
  block.detailBytes = packedBytesFor(largestDetail - block.leastDetail);
  block.sumBytes = packedBytesFor(sumBits);
  block.eventBytes = static_cast<std::uint8_t>(block.startBytes + block.nameBytes + block.detailBytes + block.sumBytes);
  block.offset = (bytes_.size() + block.sumBytes) & ((std::uint64_t{1} << 56) - 1);
  blocks_.append(std::as_bytes(std::span(&block, 1)));

  std::array<std::byte, sizeof waiting_> packed;
  std::uint64_t sum = 0;
  std::byte* at = storePacked(packed.data(), sum, block.sumBytes);
  for (const RawEvent& event : events) {
    at = storePacked(at, between(block.leastStart, event.start), block.startBytes);
    at = storePacked(at, indexOf(event.name), block.nameBytes);
    at = storePacked(at, event.detail - block.leastDetail, block.detailBytes);
    at = storePacked(at, sum += between(event.start, event.end), block.sumBytes);
  }
  bytes_.append({packed.data(), at});
}

PackedEvents EventPacker::finish() {
  if (const std::size_t rest = size_ % EventBlock::kEvents; rest > 0) pack(std::span(waiting_).first(rest));
  bytes_.append(std::array<std::byte, kPackedSlack>{});
  return {Column<EventBlock>(blocks_.as<EventBlock>()), Column<std::byte>(bytes_.bytes())};
}

}  // namespace warpline
