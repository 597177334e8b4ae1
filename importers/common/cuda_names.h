#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "timeline/store/trace_builder.h"

namespace warpline {

/// CUPTI's kinds of copy, and after them Nsight Systems' three for unified memory.
enum class CopyKind : std::uint8_t {
  Unknown,
  HostToDevice,
  DeviceToHost,
  HostToArray,
  ArrayToHost,
  ArrayToArray,
  ArrayToDevice,
  DeviceToArray,
  DeviceToDevice,
  HostToHost,
  Peer,
  UnifiedHostToDevice,
  UnifiedDeviceToHost,
  UnifiedDeviceToDevice,
};

inline constexpr auto kCopyDirections =
    std::to_array<std::string_view>({"", "HtoD", "DtoH", "HtoA", "AtoH", "AtoA", "AtoD", "DtoA", "DtoD", "HtoH", "PtoP",
                                     "Unified HtoD", "Unified DtoH", "Unified DtoD"});

/// CopyKind::Unknown for a number that is none.
[[nodiscard]] CopyKind copyKindOf(std::int64_t number);

/// The direction that a copy's name gives, in any writer's spelling: HtoD, HTOD, H2D, HostToDevice, HOST_TO_DEVICE.
[[nodiscard]] CopyKind copyKindIn(std::string_view name);
/// From one of kMemoryKindNames, in any case.
[[nodiscard]] MemoryKind memoryKindIn(std::string_view text);

/// The names that GPU events other than kernels bear in every format, so that formats can be compared.
class CudaNames {
 public:
  explicit CudaNames(TraceBuilder& builder) : builder_(builder) {}

  [[nodiscard]] NameId copy(CopyKind kind);
  [[nodiscard]] NameId fill() { return builder_.name(EventKind::Fill, "Memset"); }
  /// `type` is CUPTI's number for the kind of wait.
  [[nodiscard]] NameId wait(std::int64_t type);
  /// `domain` is empty for the default one.
  [[nodiscard]] NameId mark(std::string_view domain, std::string_view text);
  [[nodiscard]] NameId range(std::string_view domain, std::string_view text);

 private:
  TraceBuilder& builder_;
};

/// CUPTI writes 0xFFFFFFFF for an id that does not apply.
[[nodiscard]] constexpr std::int64_t cuptiId(std::int64_t id) { return id < 0 || id == 0xFFFFFFFF ? kUnknown : id; }

/// Static and dynamic shared memory together; kUnknown if both are.
[[nodiscard]] std::int32_t totalSharedBytes(std::int32_t staticBytes, std::int32_t dynamicBytes);

}  // namespace warpline
