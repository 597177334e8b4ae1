#include "importers/nsys/call_chains.h"

#include <map>

#include "timeline/model/attributes.h"
#include "timeline/names/kernel_name.h"
#include "timeline/names/stack_frame.h"
#include "timeline/store/packed_attributes.h"

namespace warpline {

CallChains::CallChains(TableSource& source, const StringTable& strings) {
  enum : std::uint8_t { kId, kDepth, kSymbol, kModule, kUnresolved, kAddress, kFile, kLine };
  // Only Warpline's own symbols are short already.
  const bool isShort = source.has("CUDA_CALLCHAINS", "line");
  std::unordered_map<std::int64_t, std::string> functions;
  std::map<std::pair<std::int64_t, std::int64_t>, std::string> frames;
  source.scan("CUDA_CALLCHAINS", "id stackDepth symbol module unresolved originalIP file line", [&](const SqlRow& row) {
    const auto [function, isNew] = functions.try_emplace(row[kSymbol]);
    if (const std::string_view symbol = strings.find(row[kSymbol]); isNew && row.get(kUnresolved, 0) == 0)
      function->second =
          isShort ? std::string(symbol) : frameFunctionName(demangle(symbol).value_or(std::string(symbol)));
    const std::string_view file = strings.find(row[kFile]);
    const std::string_view module = strings.find(row[kModule]);
    frames[{row[kId], row[kDepth]}] =
        !file.empty() && row.small(kLine) > 0
            ? sourceFrameText(file, row[kLine], function->second)
            : moduleFrameText(module.empty() ? "(no module)" : module, static_cast<std::uint64_t>(row.get(kAddress, 0)),
                              function->second);
  });
  for (const auto& [place, text] : frames) chains_[place.first].append(text).append(";");
}

void CallChains::append(std::string& packed, std::int64_t id) const {
  if (const auto chain = chains_.find(id); chain != chains_.end())
    appendAttribute(packed, {kCallStackKey, chain->second, Notation::Stack});
}

}  // namespace warpline
