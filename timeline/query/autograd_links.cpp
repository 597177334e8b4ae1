#include "timeline/query/autograd_links.h"

#include <algorithm>
#include <tuple>

#include "timeline/base/number_parsing.h"
#include "timeline/base/text.h"
#include "timeline/query/operator_names.h"

namespace warpline {
namespace {

struct Numbered {
  RowId process;
  std::int64_t number;
  Time start;
  EventId event;
  RowId thread;
  bool isBackward;
};

std::vector<Numbered> numberedOperators(const Trace& trace, const Job& job) {
  const std::optional<AttributeKeyId> numberKey = keyNamed(trace, "Sequence number");
  const std::optional<AttributeKeyId> threadKey = keyNamed(trace, "Fwd thread id");
  const Attributes attributes = trace.attributes();
  const auto integerOf = [&](EventId event, std::optional<AttributeKeyId> key) {
    const AttributeId id = key ? attributes.find(event, *key) : AttributeId::None;
    return id == AttributeId::None || attributes[id].type != AttributeType::Integer ? kUnknown : attributes[id].integer;
  };
  std::vector<std::int64_t> ofName(trace.nameCount(), kUnknown);
  for (std::size_t i = 0; !numberKey && i < ofName.size(); ++i)
    ofName[i] = parseWholeNumber(partOfName(trace.fullName(idAt<NameId>(i)), ", seq = ")).value_or(kUnknown);
  std::vector<Numbered> found;
  if (!numberKey && std::ranges::count(ofName, kUnknown) == std::ssize(ofName)) return found;
  for (const Lane lane : trace.storedLanes()) {
    const Row& row = trace.row(lane.row());
    if (row.kind != RowKind::Operators && (numberKey || row.kind != RowKind::Ranges)) continue;
    const EventSlice slice = lane.all();
    for (std::uint32_t i = 0; i < slice.size(); ++i) {
      job.poll(i);
      const EventId event = idAt<EventId>(lane.offset() + i);
      const std::int64_t number = numberKey ? integerOf(event, numberKey) : ofName[indexOf(slice[i].name())];
      if (number < 0) continue;
      const bool isBackward =
          numberKey ? integerOf(event, threadKey) > 0 : contains(operatorNameOf(trace, slice[i].name()), "Backward");
      found.push_back({row.process, number, slice[i].start(), event, row.parent, isBackward});
    }
  }
  return found;
}

}  // namespace

const AutogradLinks& AutogradLinks::of(const Trace& trace, const Job& job) {
  return trace.derived().single<AutogradLinks>("autograd links", job, [&] { return AutogradLinks(trace, job); });
}

AutogradLinks::AutogradLinks(const Trace& trace, const Job& job) {
  std::vector<Numbered> operators = numberedOperators(trace, job);
  std::ranges::sort(operators, {},
                    [](const Numbered& one) { return std::tie(one.process, one.number, one.start, one.event); });
  const Numbered* forward = nullptr;
  bool isAmbiguous = false;
  for (const Numbered& one : operators) {
    if (forward != nullptr && (forward->process != one.process || forward->number != one.number)) forward = nullptr;
    if (!one.isBackward) {
      isAmbiguous = forward != nullptr && (isAmbiguous || forward->thread != one.thread);
      forward = &one;
    } else if (forward != nullptr && !isAmbiguous) {
      links_.push_back({one.event, forward->event});
    }
  }
  std::ranges::sort(links_, {}, &Link::backward);
}

const AutogradLinks::Link* AutogradLinks::ofBackward(EventId backward) const {
  const auto found = std::ranges::lower_bound(links_, backward, {}, &Link::backward);
  return found != links_.end() && found->backward == backward ? &*found : nullptr;
}

const AutogradLinks::Link* AutogradLinks::ofForward(EventId forward) const {
  const auto found = std::ranges::find(links_, forward, &Link::forward);
  return found != links_.end() ? &*found : nullptr;
}

}  // namespace warpline
