#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpline {

/// Nothing if `symbol` is not mangled, or if it would take over 256 MiB of stack or 1 MiB of text.
[[nodiscard]] std::optional<std::string> demangle(std::string_view symbol);

/// The part of a kernel's name that tells it from others: no return type, parameters or library namespaces, and for
/// a generic launcher what it launches. The C++ demangler's spelling and Nsight Systems' give the same result.
/// Text that is no C++ name is returned as it is.
[[nodiscard]] std::string shortKernelName(std::string_view fullName);

/// The function's own identifier, with no namespace or template arguments, as NVIDIA's tools filter by it.
[[nodiscard]] std::string kernelFunctionName(std::string_view fullName);

/// Its namespaces, outermost first, and then that identifier. Never empty.
[[nodiscard]] std::vector<std::string> qualifiedKernelName(std::string_view fullName);

/// A function in a stack: with its namespaces, but with no template arguments or parameters.
[[nodiscard]] std::string frameFunctionName(std::string_view fullName);

/// Whether it is the outermost namespace of a well-known library.
[[nodiscard]] bool isLibraryNamespace(std::string_view identifier);

}  // namespace warpline
