#include "timeline/names/name_traits.h"

#include "timeline/base/text.h"

namespace warpline {

NameTraits traitsOfKernel(std::string_view name) {
  return {.kernelClass = kernelClassOf(name), .isLibraryKernel = isLibraryKernel(name)};
}

NameTraits traitsOfCall(std::string_view name) { return {.call = callKindOf(name)}; }

NameTraits traitsOfOverhead(std::string_view name) {
  // CUPTI lists some of the driver's own work as overhead, although it is there without any recorder.
  for (const std::string_view part : {"loading", "compil", "context creation", "cuda initialization"}) {
    if (containsIgnoringCase(name, part)) return {.call = CallKind::Loading};
  }
  return {.call = containsIgnoringCase(name, "command buffer") ? CallKind::Launch : CallKind::Profiler};
}

NameTraits traitsOfWait(std::string_view name) {
  return {.call = containsIgnoringCase(name, "sync") ? CallKind::Synchronization : CallKind::Other};
}

NameTraits traitsOfCopy(std::string_view name) {
  if (contains(name, "Unified")) return {.route = CopyRoute::Unified};
  return {.route = contains(name, "Hto") != contains(name, "toH") ? CopyRoute::HostAndDevice : CopyRoute::Other};
}

NameTraits traitsOfRange(std::string_view name) {
  const bool communicates = name.starts_with("MPI_") || name.starts_with("MPI:") || name.starts_with("gloo:");
  return {.call = communicates ? CallKind::Communication : CallKind::Other,
          .isAutograd = name.starts_with("autograd::engine::")};
}

}  // namespace warpline
