#include "importers/nsys/call_chains.h"

#include <algorithm>
#include <map>
#include <utility>

#include "timeline/model/attributes.h"
#include "timeline/names/kernel_name.h"
#include "timeline/names/stack_frame.h"
#include "timeline/store/packed_attributes.h"

namespace warpline {

CallChains::CallChains(TableSource& source, const StringTable& strings, Use use) {
  enum : std::uint8_t { kId, kDepth, kSymbol, kModule, kUnresolved, kAddress, kFile, kLine, kInKernel };
  const std::string_view table = use == Use::Calls ? "CUDA_CALLCHAINS" : "SAMPLING_CALLCHAINS";
  // Only Warpline's own symbols are short already.
  const bool isShort = use == Use::Calls && source.has(table, "line");
  const auto textOfFrame = [&](const SqlRow& row, std::int64_t address) {
    std::string function(row.get(kUnresolved, 0) == 0 ? strings.find(row[kSymbol]) : "");
    if (!isShort && !function.empty()) function = frameFunctionName(demangle(function).value_or(function));
    const std::string_view file = strings.find(row[kFile]);
    const std::string_view module = strings.find(row[kModule]);
    return !file.empty() && row.small(kLine) > 0 ? sourceFrameText(file, row[kLine], function)
                                                 : moduleFrameText(module.empty() ? "(no module)" : module,
                                                                   static_cast<std::uint64_t>(address), function);
  };
  std::map<std::array<std::int64_t, 5>, std::uint32_t> numbers;
  std::unordered_map<std::int64_t, std::vector<std::pair<std::int32_t, std::uint32_t>>> byDepth;
  source.scan(table, "id stackDepth symbol module unresolved originalIP file line kernelMode", [&](const SqlRow& row) {
    if (row.get(kInKernel, 0) != 0) return;
    // The samples of one function are one frame, wherever in it they were taken.
    const std::int64_t address = use == Use::Calls ? row.get(kAddress, 0) : 0;
    const std::int64_t symbol = row.get(kUnresolved, 0) == 0 ? row[kSymbol] : SqlRow::kNull;
    const auto [entry, isNew] =
        numbers.try_emplace({symbol, row[kModule], address, row[kFile], row[kLine]}, frames_.size());
    if (isNew) frames_.push_back(textOfFrame(row, address));
    byDepth[row[kId]].emplace_back(row.small(kDepth), entry->second);
  });
  for (auto& [id, frames] : byDepth) {
    std::ranges::sort(frames);
    for (const auto& [depth, frame] : std::exchange(frames, {})) chains_[id].push_back(frame);
  }
}

std::span<const std::uint32_t> CallChains::framesOf(std::int64_t id) const {
  const auto chain = chains_.find(id);
  return chain == chains_.end() ? std::span<const std::uint32_t>() : chain->second;
}

void CallChains::append(std::string& packed, std::int64_t id) const {
  std::string stack;
  for (const std::uint32_t frame : framesOf(id)) stack.append(frames_[frame]).append(";");
  if (!stack.empty()) appendAttribute(packed, {kCallStackKey, stack, Notation::Stack});
}

}  // namespace warpline
