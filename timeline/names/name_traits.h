#pragma once

#include <string_view>

#include "timeline/names/call_kind.h"
#include "timeline/names/kernel_class.h"

namespace warpline {

/// Where a copy goes, as far as advice is concerned.
enum class CopyRoute : std::uint8_t {
  Other,
  HostAndDevice,  /// A migration of unified memory.
  Unified
};

/// What a name means. It is worked out once, when the name is stored, so nothing else needs to match text.
struct NameTraits {
  /// Of a call, of a record of the profiler's overhead or of a wait; and of a range or operator that stands for a call.
  CallKind call = CallKind::Other;
  KernelClass kernelClass = KernelClass::Other;
  CopyRoute route = CopyRoute::Other;
  /// See isLibraryKernel().
  bool isLibraryKernel : 1 = false;
  /// An operator that PyTorch's autograd engine runs.
  bool isAutograd : 1 = false;
  std::uint8_t padding : 6 = 0;

  [[nodiscard]] bool isCommunication() const { return kernelClass == KernelClass::Communication; }
};

/// The name of the overhead in which the recorder measures hardware counters, or waits in order to.
inline constexpr std::string_view kMeasuringCounters = "Measuring counters";

[[nodiscard]] NameTraits traitsOfKernel(std::string_view name);
[[nodiscard]] NameTraits traitsOfCall(std::string_view name);
[[nodiscard]] NameTraits traitsOfOverhead(std::string_view name);
/// CallKind::Synchronization where the host waits, and not a stream.
[[nodiscard]] NameTraits traitsOfWait(std::string_view name);
[[nodiscard]] NameTraits traitsOfCopy(std::string_view name);
/// Of a range or an operator.
[[nodiscard]] NameTraits traitsOfRange(std::string_view name);

}  // namespace warpline
