#pragma once

#include <utility>
#include <vector>

#include "timeline/base/ids.h"
#include "timeline/base/time.h"

namespace warpline {

struct NameTime {
  NameId name = NameId::None;
  Duration time;

  /// More time leads; of two with the same, the lower id.
  [[nodiscard]] bool leads(const NameTime& other) const {
    return time > other.time || (time == other.time && name < other.name);
  }
};

/// Adds up time by name. Adding is O(1) and emptying is O(names added), so one tally serves many small sets.
class NameTally {
 public:
  explicit NameTally(std::size_t nameCount) : times_(nameCount, kAbsent), names_(nameCount + 1) {}

  void add(NameId name, Duration time) {
    // Without a branch: whether a name is new cannot be predicted, and this is the inner loop of a frame.
    std::int64_t& total = times_[indexOf(name)];
    const bool isNew = total == kAbsent;
    names_[count_] = name;
    count_ += static_cast<std::size_t>(isNew);
    total += time.ns + static_cast<std::int64_t>(isNew);
  }

  /// Calls `visit` with each name's total, and empties the tally.
  template <typename Visit>
  void drain(Visit visit) {
    const std::size_t count = std::exchange(count_, 0);
    for (std::size_t i = 0; i < count; ++i) {
      visit(NameTime{names_[i], {std::exchange(times_[indexOf(names_[i])], kAbsent)}});
    }
  }

  /// The two leading names, NameId::None where there are fewer. Empties the tally.
  [[nodiscard]] std::pair<NameId, NameId> takeTopTwo() {
    NameTime first{NameId::None, {kAbsent}};
    NameTime second = first;
    drain([&](NameTime entry) {
      if (!entry.leads(second)) return;
      second = entry;
      if (second.leads(first)) std::swap(first, second);
    });
    return {first.name, second.name};
  }

 private:
  static constexpr std::int64_t kAbsent = -1;

  std::vector<std::int64_t> times_;
  std::vector<NameId> names_;
  std::size_t count_ = 0;
};

}  // namespace warpline
