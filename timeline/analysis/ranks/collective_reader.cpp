#include "timeline/analysis/ranks/collective_reader.h"

#include <numeric>
#include <utility>

#include "timeline/base/number_parsing.h"
#include "timeline/base/text.h"
#include "timeline/names/kernel_name.h"
#include "timeline/query/range_ownership.h"

namespace warpline {
namespace {

constexpr auto kCollectiveKeys = std::to_array<std::string_view>(
    {kUnknownCollective, "all_reduce", "all_gather", "reduce_scatter", "all_to_all", "broadcast", "reduce", "send"});

}  // namespace

CollectiveReader::CollectiveReader(const Trace& trace) : trace_(trace), inputs_(trace) {
  for (const std::string_view key :
       {"Collective name", "In msg nelems", "Out msg nelems", "dtype", "Group size", "Process Group Name",
        "Message size [bytes]", "NCCL communicator ID", "No. of ranks", "Src Rank", "Dst Rank"})
    keys_[key] = keyNamed(trace, key);
  // Only the ranges that make a communicator have its size.
  for (const Lane lane : trace.storedLanes()) {
    const Row& row = trace.row(lane.row());
    for (std::uint32_t i = 0; keys_.at("No. of ranks") && row.kind == RowKind::Ranges &&
                              trace.fullName(row.label) == "NCCL" && i < lane.size();
         ++i) {
      if (const std::int64_t ranks = countOf(lane.eventAt(i), "No. of ranks"); ranks > 0)
        sizes_[communicatorOf(lane.eventAt(i))] = ranks;
    }
  }
  sizes_.erase({0, ""});
}

CollectiveCall CollectiveReader::read(EventId kernel) {
  std::vector<EventId> chain;
  if (textOf(kernel, "Collective name").empty() && trace_.callOf(kernel) != EventId::None)
    chain = RangeOwnership::of(trace_).chainOf(trace_.callOf(kernel));
  chain.push_back(kernel);
  const auto described = std::find_if(chain.rbegin(), chain.rend(),
                                      [&](EventId link) { return !textOf(link, "Collective name").empty(); });
  if (described != chain.rend() && keyOf(textOf(*described, "Collective name")) != kUnknownCollective)
    return fromArguments(*described);
  // A kernel's name need not be what ran: an all-to-all is made of sends.
  for (auto link = chain.rbegin() + 1; link != chain.rend(); ++link) {
    if (const std::string_view name = trace_.fullName(trace_.nameOf(*link));
        lowerCase(name.substr(0, 4)) == "nccl" && keyOf(name) != kUnknownCollective) {
      CollectiveCall call = fromRange(*link, keyOf(name));
      // PyTorch names its ranges "nccl:send 0->1" and "nccl:recv 1<-0".
      const std::size_t arrow = std::min(name.find("->"), name.find("<-"));
      const auto peer = arrow == std::string_view::npos ? std::nullopt : parseWholeNumber(name.substr(arrow + 2));
      if (peer) call.messages = {{*peer, call.name == "send"}};
      return call;
    }
  }
  const std::string_view key = keyOf(kernelFunctionName(trace_.fullName(trace_.nameOf(kernel))));
  if (key == "send_receive" && keys_.at("Collective name")) {
    const auto& batches = trace_.derived().single<Batches>("batches of sends", Job(), [&] { return findBatches(); });
    if (const auto batch = batches.find(kernel); batch != batches.end()) return fromBatch(batch->second);
  }
  return described == chain.rend() ? CollectiveCall{key} : fromArguments(*described);
}

/// In batch_isend_irecv(), the operators that describe the messages launch nothing. The next communication kernel of
/// their thread carries them all.
CollectiveReader::Batches CollectiveReader::findBatches() {
  std::map<RowId, std::multimap<Time, EventId>> byThread;
  const auto add = [&](EventId onThread, EventId event) {
    byThread[trace_.row(trace_.rowOf(onThread)).parent].emplace(trace_.event(onThread).start, event);
  };
  for (const Lane lane : trace_.storedLanes()) {
    if (trace_.row(lane.row()).kind != RowKind::Operators) continue;
    for (std::uint32_t i = 0; i < lane.size(); ++i) {
      if (trace_.fullName(lane.name(i)) == "record_param_comms" && !fromArguments(lane.eventAt(i)).messages.empty())
        add(lane.eventAt(i), lane.eventAt(i));
    }
  }
  for (const KernelRecord& record : trace_.kernels()) {
    if (!trace_.traitsOf(record.name).isCommunication()) continue;
    for (const EventId kernel : trace_.launchesOf(record.name).all()) {
      if (trace_.callOf(kernel) != EventId::None) add(trace_.callOf(kernel), kernel);
    }
  }
  Batches batches;
  for (const auto& [thread, events] : byThread) {
    std::vector<EventId> pending;
    for (const auto& [time, event] : events) {
      if (trace_.kindOf(trace_.nameOf(event)) != EventKind::Kernel)
        pending.push_back(event);
      else if (!pending.empty())
        batches[event] = std::exchange(pending, {});
    }
  }
  return batches;
}

CollectiveCall CollectiveReader::fromBatch(std::span<const EventId> operators) {
  CollectiveCall batch = fromArguments(operators.front());
  for (const EventId other : operators.subspan(1)) {
    const CollectiveCall call = fromArguments(other);
    if (call.name != batch.name) batch.name = "send_receive";
    batch.bytes = batch.bytes < 0 || call.bytes < 0 ? kUnknown : addSaturating({batch.bytes}, {call.bytes}).ns;
    batch.messages.push_back(call.messages.front());
  }
  return batch;
}

std::string_view CollectiveReader::keyOf(std::string_view name) {
  auto known = names_.find(name);
  if (known != names_.end()) return known->second;
  std::string_view key = kCollectiveKeys.at(indexOf(collectiveKindOf(name)));
  if (key == "send" && containsIgnoringCase(name, "recv"))
    key = containsIgnoringCase(name, "send") ? "send_receive" : "receive";
  return names_.emplace(name, key).first->second;
}

std::optional<Attribute> CollectiveReader::attributeOf(EventId event, std::string_view name) const {
  const std::optional<AttributeKeyId> key = keys_.at(name);
  const AttributeId id = key ? trace_.attributes().find(event, *key) : AttributeId::None;
  return id == AttributeId::None ? std::nullopt : std::optional(trace_.attributes()[id]);
}

std::string_view CollectiveReader::textOf(EventId event, std::string_view name) const {
  return attributeOf(event, name).value_or(Attribute()).text;
}

std::int64_t CollectiveReader::countOf(EventId event, std::string_view name) const {
  constexpr std::int64_t kAbsurd = std::int64_t{1} << 50;
  const Attribute count = attributeOf(event, name).value_or(Attribute());
  return count.type == AttributeType::Integer && count.integer >= 0 && count.integer < kAbsurd ? count.integer
                                                                                               : kUnknown;
}

/// An id has 64 bits, so a large one is stored as text.
std::pair<std::int64_t, std::string_view> CollectiveReader::communicatorOf(EventId range) const {
  const Attribute id = attributeOf(range, "NCCL communicator ID").value_or(Attribute());
  return {id.integer, id.text};
}

CollectiveCall CollectiveReader::fromArguments(EventId event) {
  const std::int64_t elements = std::max(countOf(event, "In msg nelems"), countOf(event, "Out msg nelems"));
  const std::optional<int> width = elementBytesOf(textOf(event, "dtype"));
  const std::int64_t group = countOf(event, "Process Group Name");
  CollectiveCall call{.name = keyOf(textOf(event, "Collective name")),
                      .bytes = elements >= 0 && width ? elements * *width : kUnknown,
                      .groupSize = countOf(event, "Group size"),
                      .group = group >= 0 ? std::to_string(group) : std::string(textOf(event, "Process Group Name"))};
  const std::int64_t peer = std::max(countOf(event, "Src Rank"), countOf(event, "Dst Rank"));
  if (peer >= 0 && (call.name == "send" || call.name == "receive")) call.messages = {{peer, call.name == "send"}};
  return call;
}

/// PyTorch's range has only the input, which of an all-gather is a part. NCCL's own has one rank's part, where ranks
/// have parts.
CollectiveCall CollectiveReader::fromRange(EventId range, std::string_view key) const {
  const bool hasParts = key == "all_gather" || key == "reduce_scatter" || key == "all_to_all";
  if (const std::int64_t size = countOf(range, "Message size [bytes]"); size >= 0) {
    const auto ranks = sizes_.find(communicatorOf(range));
    if (ranks == sizes_.end() || ranks->second > 0xFFF) return {key, hasParts ? kUnknown : size};
    return {key, hasParts ? size * ranks->second : size, ranks->second};
  }
  const std::vector<OperatorInput> inputs = InputReader::parse(inputs_.textsOf(range));
  if (inputs.size() != 1 || inputs[0].dims.empty() || !elementBytesOf(inputs[0].type) || key == "all_gather")
    return {key};
  const double bytes =
      std::accumulate(inputs[0].dims.begin(), inputs[0].dims.end(), 1.0 * *elementBytesOf(inputs[0].type),
                      [](double a, std::int64_t b) { return a * static_cast<double>(b); });
  return {key, bytes < 1e15 ? static_cast<std::int64_t>(bytes) : kUnknown};
}

}  // namespace warpline
