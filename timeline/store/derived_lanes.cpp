#include "timeline/store/derived_lanes.h"

namespace warpline {

IndexRange addMergedRow(LaneStore& derived, RowId row, const std::vector<LanePart>& parts, const Job& job) {
  std::size_t count = 0;
  for (const LanePart& part : parts) count += part.events.size();
  ScratchArray<RawEvent> references(count);
  mergeByStart(parts, [&](std::uint32_t /*part*/, const Event& event) {
    job.poll(references.size());
    references.append(referenceTo(event, event.span()));
  });
  return derived.addRow(row, references.span(), Packing::FirstFree, job);
}

}  // namespace warpline
