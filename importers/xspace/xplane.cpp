#include "importers/xspace/xplane.h"

#include <fmt/format.h>

#include <algorithm>

#include "importers/common/protobuf.h"

namespace warpline {

XPlane::XPlane(const File& file, FieldWalker::Extent extent, const Job& job) {
  enum Field : std::uint8_t { kName = 2, kLine, kEventMetadata, kStatMetadata, kStat };
  // The names of stats come last, and everything else refers to them.
  for (FieldWalker plane(file, extent); plane.next(); job.throwIfCanceled()) {
    if (plane.field() == kName) name_ = plane.bytes();
    if (plane.field() == kLine) lines_.push_back(plane.extent());
    if (plane.field() != kStatMetadata) continue;
    const Message entry(plane.bytes());
    statNames_[entry.number(1)] = Message(entry.bytes(2)).bytes(2);
  }
  for (FieldWalker plane(file, extent); plane.next(); job.throwIfCanceled()) {
    if (plane.field() == kEventMetadata) addMetadata(plane.bytes());
    if (plane.field() != kStat) continue;
    if (std::optional<Stat> stat = decodeStat(plane.bytes())) stats_.push_back(std::move(*stat));
  }
}

void XPlane::addMetadata(std::string_view entry) {
  constexpr std::size_t kMostSharedStats = 256;
  const Message pair(entry);
  const Message value(pair.bytes(2));
  EventMetadata& metadata = metadata_[pair.number(1)] = {std::string(value.bytes(2)), std::string(value.bytes(4))};
  for (const std::string_view bytes : repeated(pair.bytes(2), 5)) {
    if (std::optional<Stat> stat = decodeStat(bytes); stat && metadata.stats.size() < kMostSharedStats)
      metadata.stats.push_back(std::move(*stat));
  }
}

std::string_view XPlane::statName(std::int64_t id) const {
  const auto found = statNames_.find(id);
  return found == statNames_.end() ? std::string_view() : found->second;
}

std::optional<XPlane::Stat> XPlane::decodeStat(std::string_view bytes) const {
  enum Field : std::uint8_t { kKey = 1, kReal, kUnsigned, kSigned, kText, kReference = 7 };
  const Message stat(bytes);
  const std::string_view key = statName(stat.number(kKey));
  if (key.empty() || key[0] == '_') return std::nullopt;
  if (stat.has(kReal)) return Stat{key, fmt::format("{}", stat.real(kReal))};
  if (stat.has(kUnsigned)) return Stat{key, std::to_string(static_cast<std::uint64_t>(stat.number(kUnsigned)))};
  if (stat.has(kSigned)) return Stat{key, std::to_string(stat.number(kSigned))};
  if (stat.has(kText)) return Stat{key, std::string(stat.bytes(kText)), true};
  if (stat.has(kReference)) return Stat{key, std::string(statName(stat.number(kReference))), true};
  return std::nullopt;
}

std::string_view XPlane::stat(std::string_view key) const {
  const auto found = std::ranges::find(stats_, key, &Stat::key);
  return found == stats_.end() ? std::string_view() : found->value;
}

const XPlane::EventMetadata* XPlane::metadata(std::int64_t id) const {
  const auto found = metadata_.find(id);
  return found == metadata_.end() ? nullptr : &found->second;
}

}  // namespace warpline
