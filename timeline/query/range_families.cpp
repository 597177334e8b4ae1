#include "timeline/query/range_families.h"

#include <unordered_map>

#include "timeline/names/range_family.h"

namespace warpline {

const RangeFamilies& RangeFamilies::of(const Trace& trace) {
  return trace.derived().single<RangeFamilies>(Job(), [&trace] { return RangeFamilies(trace); });
}

RangeFamilies::RangeFamilies(const Trace& trace) : families_(trace.nameCount()) {
  std::unordered_map<std::string_view, FamilyId> known;
  for (std::size_t i = 0; i < families_.size(); ++i) {
    const auto [entry, isNew] =
        known.try_emplace(familyOf(trace.fullName(idAt<NameId>(i))), idAt<FamilyId>(titles_.size()));
    if (isNew) titles_.push_back(entry->first);
    families_[i] = entry->second;
  }
}

}  // namespace warpline
