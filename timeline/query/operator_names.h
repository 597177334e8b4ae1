#pragma once

#include <optional>
#include <string_view>

#include "timeline/model/trace.h"
#include "timeline/model/trace_set.h"

namespace warpline {

/// The argument in which PyTorch gives a kernel of a graph the path of its module, such as "layers.0.mlp".
inline constexpr std::string_view kModulePathKey = "module_fqn";

/// "aten::mm" for an operator, and for a range that `emit_nvtx` has made of one. Empty for anything else.
[[nodiscard]] std::string_view operatorNameOf(const Trace& trace, NameId name);

/// "LlamaMLP" for "nn.Module: LlamaMLP_3". Empty for anything else.
[[nodiscard]] std::string_view moduleNameOf(const Trace& trace, NameId name);

/// Whether any name of the traces is an operator's, or a module's, or a kernel names its module. O(names).
[[nodiscard]] bool hasOperators(const TraceSet& traces);
[[nodiscard]] bool hasModules(const TraceSet& traces);
/// Whether `emit_nvtx` has written the sizes of inputs into any name. O(names).
[[nodiscard]] bool hasSizesInNames(const TraceSet& traces);

/// What follows `label` in the name of such a range, such as the number after ", seq = ". Empty if it has no such part.
[[nodiscard]] std::string_view partOfName(std::string_view name, std::string_view label);

[[nodiscard]] std::optional<AttributeKeyId> keyNamed(const Trace& trace, std::string_view name);

}  // namespace warpline
