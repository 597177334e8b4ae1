#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "timeline/model/trace.h"

namespace warpline {

/// One argument of a PyTorch operator. Whatever was not recorded, or is odd, is empty.
struct OperatorInput {
  std::vector<std::int64_t> dims;
  std::vector<std::int64_t> strides;
  /// A C++ name such as "c10::Half", or "Scalar".
  std::string type;
  /// Of a scalar or a list of them: "False", "[1, 1]".
  std::string value;
  /// Its sizes are there, and are those of one tensor or scalar.
  bool isPlain = false;
};

/// "aten::mm" for an operator, and for a range that `emit_nvtx` has made of one. Empty for anything else.
[[nodiscard]] std::string_view operatorNameOf(const Trace& trace, NameId name);

/// "LlamaMLP" for "nn.Module: LlamaMLP_3". Empty for anything else.
[[nodiscard]] std::string_view moduleNameOf(const Trace& trace, NameId name);

/// What follows `label` in the name of such a range, such as the number after ", seq = ". Empty if it has no such part.
[[nodiscard]] std::string_view partOfName(std::string_view name, std::string_view label);

[[nodiscard]] std::optional<AttributeKeyId> keyNamed(const Trace& trace, std::string_view name);

/// Reads the inputs of one trace's operators.
class InputReader {
 public:
  /// The JSON texts of the sizes, strides, types and values. Equal ones mean equal inputs.
  using Texts = std::array<std::string_view, 4>;

  explicit InputReader(const Trace& trace);

  [[nodiscard]] Texts textsOf(EventId event) const;
  [[nodiscard]] static std::vector<OperatorInput> parse(const Texts& texts);

 private:
  const Trace& trace_;
  std::array<std::optional<AttributeKeyId>, 4> keys_;
};

/// Of a C++ type, or of a dtype such as "BFloat16". Nothing for any other text.
[[nodiscard]] std::optional<int> elementBytesOf(std::string_view type);

/// The tensors' sizes: "4096×2048, 2048×2048".
[[nodiscard]] std::string describeShapes(std::span<const OperatorInput> inputs);
/// Their types, as one word where all are the same: "BF16".
[[nodiscard]] std::string describeTypes(std::span<const OperatorInput> inputs);

}  // namespace warpline
