#pragma once

#include <string_view>

#include "timeline/names/call_kind.h"

namespace warpline {

/// What a name means. It is worked out once, when the name is stored, so nothing else needs to match text.
struct NameTraits {
  /// Of a call, of a record of the profiler's overhead, or of a wait.
  CallKind call = CallKind::Other;
  /// A communication kernel.
  bool isCommunication = false;
  /// A kernel whose maker has chosen its tiles and registers, so that users cannot.
  bool isLibraryKernel = false;
  /// An operator that PyTorch's autograd engine runs.
  bool isAutograd = false;
};

[[nodiscard]] NameTraits traitsOfKernel(std::string_view name);
[[nodiscard]] NameTraits traitsOfCall(std::string_view name);
[[nodiscard]] NameTraits traitsOfOverhead(std::string_view name);
/// CallKind::Synchronization where the host waits, and not a stream.
[[nodiscard]] NameTraits traitsOfWait(std::string_view name);
[[nodiscard]] NameTraits traitsOfOperator(std::string_view name);

}  // namespace warpline
