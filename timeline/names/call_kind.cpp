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

Blocking blockingOf(std::string_view call) {
  if (contains(call, "WaitEvent")) return Blocking::StreamForEvent;
  if (contains(call, "EventQuery") || contains(call, "StreamQuery")) return Blocking::Query;
  if (contains(call, "EventSynchronize")) return Blocking::Event;
  if (contains(call, "Synchronize")) return contains(call, "Stream") ? Blocking::Stream : Blocking::Device;
  if (contains(call, "Async")) return Blocking::None;
  if (contains(call, "Memcpy")) return Blocking::Copy;
  return contains(call, "Free") && !contains(call, "Address") && !contains(call, "Graph") ? Blocking::Free
                                                                                          : Blocking::None;
}

std::string_view waitNameOf(std::string_view call) {
  switch (blockingOf(call)) {
    case Blocking::StreamForEvent:
      return "Stream waits for event";
    case Blocking::Query:
      return contains(call, "Event") ? "Event query" : "Stream query";
    case Blocking::Event:
      return "Event sync";
    case Blocking::Stream:
      return "Stream sync";
    case Blocking::Device:
      return "Context sync";
    default:
      return {};
  }
}

}  // namespace warpline
