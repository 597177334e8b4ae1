#include "timeline/query/range_families.h"

#include <unordered_map>

#include "timeline/base/text.h"
#include "timeline/names/range_family.h"

namespace warpline {

const RangeFamilies& RangeFamilies::of(const Trace& trace) {
  return trace.derived().single<RangeFamilies>("range families", Job(), [&trace] { return RangeFamilies(trace); });
}

RangeFamilies::RangeFamilies(const Trace& trace) : families_(trace.nameCount()) {
  std::unordered_map<std::string_view, FamilyId> known;
  for (std::size_t i = 0; i < families_.size(); ++i) {
    const auto name = idAt<NameId>(i);
    // The numbers in other names, such as a Python frame's line, say what it is.
    const EventKind kind = trace.kindOf(name);
    const bool isNumbered = isRange(kind) || kind == EventKind::Operator ||
                            (kind == EventKind::PythonFrame && !trace.fullName(name).ends_with(')') &&
                             !contains(trace.fullName(name), ".py"));
    std::string family = isNumbered ? familyOf(trace.fullName(name)) : std::string(trace.fullName(name));
    auto entry = known.find(family);
    if (entry == known.end()) {
      const auto id = idAt<FamilyId>(titles_.size());
      entry = known.emplace(titles_.emplace_back(std::move(family)), id).first;
    }
    families_[i] = entry->second;
  }
}

}  // namespace warpline
