#include "app/files/stored_summaries.h"

#include <nlohmann/json.hpp>

#include <cstring>

#include "timeline/analysis/ranks/rank_summary.h"
#include "timeline/base/parallel.h"
#include "timeline/store/cache.h"
#include "timeline/store/interner.h"
#include "timeline/store/store_file.h"

namespace warpline {
namespace {

template <typename T>
nlohmann::json::binary_t asBinary(std::span<const T> records) {
  static_assert(std::has_unique_object_representations_v<T>);
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(records.data());
  return std::vector(bytes, bytes + records.size_bytes());
}

template <typename T>
std::vector<T> fromBinary(const nlohmann::json& value) {
  std::vector<T> records(value.get_binary().size() / sizeof(T));
  std::copy_n(value.get_binary().begin(), records.size() * sizeof(T), reinterpret_cast<std::uint8_t*>(records.data()));
  return records;
}

/// The file is this checksum, and then CBOR.
std::uint64_t summaryChecksum(const Trace& trace, ByteSpan content) {
  return hashBytes(content.data(), content.size(), hashBytes(&trace.facts(), sizeof(TraceFacts), kStoreVersion));
}

void loadRankSummary(const Trace& trace) {
  if (trace.store().empty()) return;
  Mapping mapping;
  try {
    mapping = File::openToRead(summaryOfStore(trace.store())).mapToRead();
  } catch (const std::system_error&) {
    return;
  }
  std::uint64_t checksum = 0;
  if (mapping.bytes().size() < sizeof checksum) return;
  std::memcpy(&checksum, mapping.bytes().data(), sizeof checksum);
  const ByteSpan content = mapping.bytes().subspan(sizeof checksum);
  if (checksum != summaryChecksum(trace, content)) return;
  const auto* first = reinterpret_cast<const std::uint8_t*>(content.data());
  const nlohmann::json stored = nlohmann::json::from_cbor(first, first + content.size());
  RankSummary summary{.totals = fromBinary<RankTotals>(stored.at("totals")).at(0)};
  for (const nlohmann::json& list : stored.at("collectives"))
    summary.collectives[{list.at(0), list.at(1).get<GpuId>()}] = fromBinary<RankCollective>(list.at(2));
  adoptRankSummary(trace, std::move(summary));
}

}  // namespace

void storeRankSummary(const std::shared_ptr<const Trace>& trace, const Job& job) {
  if (collectivesOf(*trace, job).empty() && trace->facts().worldSize < 2) return;
  const RankSummary summary = summarizeRank(trace, job);
  nlohmann::json stored = nlohmann::json::object();
  stored["totals"] = asBinary(std::span(&summary.totals, 1));
  stored["collectives"] = nlohmann::json::array();
  for (const auto& [key, list] : summary.collectives)
    stored["collectives"].push_back({key.first, key.second, asBinary(std::span(list))});
  const std::vector<std::uint8_t> content = nlohmann::json::to_cbor(stored);
  const std::uint64_t checksum = summaryChecksum(*trace, std::as_bytes(std::span(content)));
  AtomicFile target(summaryOfStore(trace->store()), Readers::OwnerOnly);
  target.file().write(std::as_bytes(std::span(&checksum, 1)));
  target.file().write(std::as_bytes(std::span(content)));
  target.commit();
}

void loadRankSummaries(const TraceSet& traces) {
  parallelFor(traces.size(), [&](std::size_t i) { loadRankSummary(traces[idAt<TraceId>(i)]); });
}

}  // namespace warpline
