#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "timeline/model/trace.h"

namespace warpline {

enum class FamilyId : std::uint32_t {};

/// Groups the names of a trace that differ only in what numbers their instances. See familyOf().
class RangeFamilies {
 public:
  /// Built on first use, in O(names), and then kept with the trace.
  [[nodiscard]] static const RangeFamilies& of(const Trace& trace);

  [[nodiscard]] FamilyId operator[](NameId name) const { return families_[indexOf(name)]; }
  [[nodiscard]] std::string_view title(FamilyId family) const { return titles_[indexOf(family)]; }
  /// Empty for NameId::None.
  [[nodiscard]] std::string_view title(NameId name) const { return name == NameId::None ? "" : title((*this)[name]); }

 private:
  explicit RangeFamilies(const Trace& trace);

  std::vector<FamilyId> families_;
  /// A deque, since a family is known by a view of its title while they are made.
  std::deque<std::string> titles_;
};

}  // namespace warpline
