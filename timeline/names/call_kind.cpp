#include "timeline/names/call_kind.h"

#include <array>

#include "timeline/base/text.h"

namespace warpline {
namespace {

struct Rule {
  std::string_view part;
  CallKind kind;
};

/// The first rule whose text is in the name decides.
constexpr auto kRules = std::to_array<Rule>({
    {"Synchronize", CallKind::Synchronization},
    {"GraphLaunch", CallKind::GraphLaunch},
    {"Launch", CallKind::Launch},
    {"Memcpy", CallKind::Copy},
    {"Memset", CallKind::Copy},
    {"MemPrefetch", CallKind::Copy},
    {"Malloc", CallKind::Allocation},
    {"Alloc", CallKind::Allocation},
    {"Free", CallKind::Allocation},
    {"HostRegister", CallKind::Allocation},
    {"HostUnregister", CallKind::Allocation},
    {"MemCreate", CallKind::Allocation},
    {"MemRelease", CallKind::Allocation},
    {"MemMap", CallKind::Allocation},
    {"MemUnmap", CallKind::Allocation},
    {"MemSetAccess", CallKind::Allocation},
    {"ModuleLoad", CallKind::Loading},
    {"ModuleGetFunction", CallKind::Loading},
    {"LibraryLoad", CallKind::Loading},
    {"LibraryGetKernel", CallKind::Loading},
    {"cuLink", CallKind::Loading},
    {"cuInit", CallKind::Loading},
    {"CtxCreate", CallKind::Loading},
    {"GraphInstantiate", CallKind::Loading},
});

}  // namespace

CallKind callKindOf(std::string_view name) {
  for (const Rule& rule : kRules) {
    if (contains(name, rule.part)) return rule.kind;
  }
  return CallKind::Other;
}

std::string_view withoutApiVersion(std::string_view name) {
  // Four digits or more are a CUDA version; `_v2` is part of a driver function's real name.
  constexpr std::size_t kShortestVersion = 4;
  const std::size_t digits = name.find_last_not_of("0123456789") + 1;
  if (name.size() - digits >= kShortestVersion && name.substr(0, digits).ends_with("_v"))
    name = name.substr(0, digits - 2);
  return name;
}

std::string_view waitNameOf(std::string_view call) {
  if (contains(call, "WaitEvent")) return "Stream waits for event";
  if (contains(call, "EventQuery")) return "Event query";
  if (contains(call, "StreamQuery")) return "Stream query";
  if (!contains(call, "Synchronize")) return {};
  if (contains(call, "Event")) return "Event sync";
  return contains(call, "Stream") ? "Stream sync" : "Context sync";
}

}  // namespace warpline
