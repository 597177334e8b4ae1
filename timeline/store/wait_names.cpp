#include "timeline/store/wait_names.h"

#include <algorithm>

#include "timeline/names/call_kind.h"

namespace warpline {

WaitNames::WaitNames(const RowTree& rows, RowSpool<RawEvent>& events, NameTable& names, bool oneProcess)
    : oneProcess_(oneProcess) {
  std::vector<RowId> callRows;
  bool hasWaits = false;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto id = idAt<RowId>(i);
    if (rows[id].kind == RowKind::Calls) callRows.push_back(id);
    hasWaits = hasWaits || rows[id].kind == RowKind::Waits;
  }
  if (!hasWaits) return;
  std::vector<NameId> waitOfCall(names.size(), NameId::None);
  for (std::size_t i = 0; i < waitOfCall.size(); ++i) {
    const std::string_view wait =
        names.kindOf(idAt<NameId>(i)) == EventKind::Call ? waitNameOf(names.text(idAt<NameId>(i))) : "";
    if (!wait.empty()) waitOfCall[i] = names.intern(EventKind::Wait, wait);
  }
  for (const RowId id : callRows) {
    events.read(id, [&](std::span<const RawEvent> calls) {
      for (const RawEvent& call : calls) {
        const NameId wait = waitOfCall[indexOf(call.name)];
        if (wait != NameId::None && call.correlation != 0)
          entries_.push_back({oneProcess ? RowId::None : rows[id].process, call.correlation, wait});
      }
    });
  }
  std::ranges::sort(entries_);
}

NameId WaitNames::of(const Row& row, const RawEvent& wait) const {
  const std::pair key(oneProcess_ ? RowId::None : row.process, wait.correlation);
  const auto keyOf = [](const Entry& entry) { return std::pair(entry.process, entry.correlation); };
  const std::span<const Entry> calls(std::ranges::lower_bound(entries_, key, {}, keyOf),
                                     std::ranges::upper_bound(entries_, key, {}, keyOf));
  // In a file that merges ranks, several calls may have the id.
  return !calls.empty() && calls.front().name == calls.back().name ? calls.front().name : wait.name;
}

}  // namespace warpline
