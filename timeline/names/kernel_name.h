#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace warpline {

/// Nothing if `symbol` is not mangled, or is more than the demangler accepts.
[[nodiscard]] std::optional<std::string> demangle(std::string_view symbol);

/// The part of a kernel's name that tells it from others: no return type, parameters or library namespaces, and for
/// a generic launcher what it launches. The C++ demangler's spelling and Nsight Systems' give the same result.
/// Text that is no C++ name is returned as it is.
[[nodiscard]] std::string shortKernelName(std::string_view fullName);

/// The function's own identifier, with no namespace or template arguments, as NVIDIA's tools filter by it.
[[nodiscard]] std::string kernelFunctionName(std::string_view fullName);

/// By name: the kernels of NCCL, RCCL, NVSHMEM and their like.
[[nodiscard]] bool isCommunication(std::string_view kernelName);

}  // namespace warpline
