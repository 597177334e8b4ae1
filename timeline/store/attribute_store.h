#pragma once

#include <functional>
#include <unordered_map>

#include "timeline/model/attributes.h"
#include "timeline/platform/scratch.h"
#include "timeline/store/interner.h"
#include "timeline/store/packed_attributes.h"

namespace warpline {

/// Owns the attributes of a trace under construction, in bounded memory but for the keys.
class AttributeStore {
 public:
  /// `internKey` gives the name of a key.
  explicit AttributeStore(std::function<NameId(std::string_view)> internKey) : internKey_(std::move(internKey)) {}

  /// Of two values with one key, the later holds. AttributeSetId::None for an empty text.
  [[nodiscard]] AttributeSetId add(std::string_view packed);
  /// Makes a later add() of this quicker.
  void expect(std::string_view packed) const {
    if (!packed.empty()) knownSets_.expect(packed);
  }

  /// Gives a laid-out event its set. Call after the last add(), and in the order of the events' ids.
  void attach(EventId event, EventKind kind, AttributeSetId set);

  /// Valid until the next change.
  [[nodiscard]] AttributeColumns columns();

 private:
  [[nodiscard]] std::uint32_t addValue(const RawAttribute& attribute);
  [[nodiscard]] AttributeKeyId keyOf(std::string_view name);

  std::function<NameId(std::string_view)> internKey_;
  std::vector<AttributeKey> keys_;
  std::unordered_map<NameId, AttributeKeyId> keyOfName_;
  RecentTexts knownSets_;
  RecentTexts knownValues_;
  /// Most distinct values are counters that never come again, and they would drive the others out of the processor's
  /// cache.
  RecentTexts knownNumbers_{std::size_t{1} << 13};
  /// The set that is being added.
  std::vector<RawAttribute> members_;
  std::vector<std::uint32_t> ids_;
  SpillFile values_;
  SpillFile text_;
  SpillFile sets_;
  SpillFile setOfEvent_;
  std::vector<AttributeRun> runs_;
  std::pair<AttributeSetId, EventKind> lastAttached_{AttributeSetId::None, EventKind::Label};
};

}  // namespace warpline
