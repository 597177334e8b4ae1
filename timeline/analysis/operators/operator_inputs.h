#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "timeline/model/trace.h"
#include "timeline/query/operator_names.h"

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
