#include "timeline/analysis/operators/operator_cost.h"

#include <algorithm>
#include <cmath>

#include "timeline/base/number_parsing.h"
#include "timeline/base/text.h"

namespace warpline {
namespace {

using Inputs = std::span<const OperatorInput>;
using Sizes = std::vector<std::int64_t>;

constexpr OperatorCost kUnknownProduct{kUnknownFigure};
constexpr std::size_t kNoInput = 99;

double productOf(std::span<const std::int64_t> sizes) {
  double product = 1;
  for (const std::int64_t size : sizes) product *= static_cast<double>(size);
  return product;
}

double widthOf(const OperatorInput& tensor) {
  const std::optional<int> bytes = elementBytesOf(tensor.type);
  return bytes ? *bytes : kUnknownFigure;
}

/// A dimension that was expanded is stored once.
double storedBytes(const OperatorInput& tensor) {
  double elements = 1;
  for (std::size_t i = 0; i < tensor.dims.size(); ++i)
    elements *= i < tensor.strides.size() && tensor.strides[i] == 0 ? 1 : static_cast<double>(tensor.dims[i]);
  return tensor.isPlain ? elements * widthOf(tensor) : kUnknownFigure;
}

std::optional<Precision> precisionOf(const OperatorInput& tensor) {
  const auto found = std::ranges::find(kPrecisionTitles, describeTypes({&tensor, 1}));
  return found == kPrecisionTitles.end() ? std::nullopt
                                         : std::optional(static_cast<Precision>(found - kPrecisionTitles.begin()));
}

std::string_view valueAt(Inputs inputs, std::size_t i) {
  return i < inputs.size() ? std::string_view(inputs[i].value) : "";
}

std::vector<std::string_view> itemsOf(std::string_view list) {
  if (list.size() < 3 || list.front() != '[' || list.back() != ']') return {};
  std::vector<std::string_view> items = split(list.substr(1, list.size() - 2), ',');
  std::ranges::transform(items, items.begin(), trimmed);
  return items;
}

/// One number stands for all dimensions.
double itemOf(std::string_view list, std::size_t i) {
  const std::vector<std::string_view> items = itemsOf(list);
  const std::optional<std::int64_t> number =
      items.size() == 1 || i < items.size() ? parseWholeNumber(items[items.size() == 1 ? 0 : i]) : std::nullopt;
  return number ? static_cast<double>(*number) : kUnknownFigure;
}

OperatorCost matrixProductCost(Inputs inputs, std::size_t first, std::size_t rank, bool keepsType) {
  if (inputs.size() < first + 2) return kUnknownProduct;
  const OperatorInput& left = inputs[first];
  const OperatorInput& right = inputs[first + 1];
  if (left.dims.size() != rank || right.dims.size() != rank || left.dims[rank - 1] != right.dims[rank - 2] ||
      (rank == 3 && left.dims[0] != right.dims[0]))
    return kUnknownProduct;
  const double outputs = productOf(std::span(left.dims).first(rank - 1)) * static_cast<double>(right.dims.back());
  OperatorCost cost{2 * outputs * static_cast<double>(left.dims.back()),
                    storedBytes(left) + storedBytes(right) + outputs * (keepsType ? widthOf(left) : 2),
                    precisionOf(left)};
  if (first > 0) cost.bytes += storedBytes(inputs[0]);
  const auto along = [rank](const OperatorInput& tensor) {
    return tensor.strides.size() != rank ? 0 : tensor.dims[tensor.strides[rank - 1] == 1 ? rank - 1 : rank - 2];
  };
  for (const std::int64_t size : {along(left), along(right), right.dims.back()}) {
    if (size > 1 && elementBytesOf(left.type) == 2 && size % 8 != 0) cost.misaligned = size;
  }
  return cost;
}

/// Where a convolution has its arguments. The input and the weight come first.
struct ConvolutionSchema {
  std::string_view name;
  std::size_t stride;
  std::size_t padding;
  std::size_t dilation;
  std::size_t transposed = kNoInput;
};

constexpr auto kConvolutions = std::to_array<ConvolutionSchema>({{"cudnn_convolution", 3, 2, 4},
                                                                 {"miopen_convolution", 4, 3, 5},
                                                                 {"_conv_depthwise2d", 4, 5, 6},
                                                                 {"convolution", 3, 4, 5, 6},
                                                                 {"_convolution", 3, 4, 5, 6}});

bool fitTogether(const OperatorInput& input, const OperatorInput& weight) {
  return input.dims.size() >= 3 && input.dims.size() == weight.dims.size();
}

/// `positions` is the tensor whose every position meets all of the weight: the output, or the input if transposed.
double convolutionFlops(const Sizes& positions, const OperatorInput& weight) {
  return 2 * static_cast<double>(positions[0]) * productOf(std::span(positions).subspan(2)) * productOf(weight.dims);
}

OperatorCost transposedCost(Inputs inputs) {
  if (inputs.size() < 2 || !fitTogether(inputs[0], inputs[1])) return kUnknownProduct;
  return {convolutionFlops(inputs[0].dims, inputs[1]), kUnknownFigure, precisionOf(inputs[1])};
}

OperatorCost convolutionCost(Inputs inputs, const ConvolutionSchema& schema) {
  const std::string_view transposed = schema.transposed == kNoInput ? "False" : valueAt(inputs, schema.transposed);
  if (transposed == "True") return transposedCost(inputs);
  if (transposed != "False" || inputs.size() < 2 || !fitTogether(inputs[0], inputs[1])) return kUnknownProduct;
  const OperatorInput& input = inputs[0];
  const OperatorInput& weight = inputs[1];
  Sizes output{input.dims[0], weight.dims[0]};
  for (std::size_t i = 2; i < input.dims.size(); ++i) {
    const auto setting = [&](std::size_t position) { return itemOf(valueAt(inputs, position), i - 2); };
    const double reach = setting(schema.dilation) * static_cast<double>(weight.dims[i] - 1);
    const double size = std::floor((static_cast<double>(input.dims[i]) + 2 * setting(schema.padding) - reach - 1) /
                                   setting(schema.stride)) +
                        1;
    if (!std::isfinite(size) || size < 1 || size > 1e12) return kUnknownProduct;
    output.push_back(static_cast<std::int64_t>(size));
  }
  return {convolutionFlops(output, weight),
          storedBytes(input) + storedBytes(weight) + productOf(output) * widthOf(input), precisionOf(weight)};
}

OperatorCost convolutionBackwardCost(Inputs inputs) {
  const std::string_view transposed = valueAt(inputs, 7);
  const std::vector<std::string_view> mask = itemsOf(valueAt(inputs, 10));
  if (mask.size() != 3 || (transposed != "True" && transposed != "False") || !fitTogether(inputs[0], inputs[2]) ||
      !fitTogether(inputs[1], inputs[2]))
    return kUnknownProduct;
  const auto gradients = static_cast<double>(std::ranges::count(std::span(mask).first(2), "True"));
  return {gradients * convolutionFlops(inputs[transposed == "True" ? 1 : 0].dims, inputs[2]),
          storedBytes(inputs[0]) + gradients * (storedBytes(inputs[1]) + storedBytes(inputs[2])),
          precisionOf(inputs[2])};
}

struct AttentionSchema {
  std::string_view name;
  /// Q, K and V follow each other. Only a backward operator has something before them.
  std::size_t query;
  /// Of the dimensions 1 and 2, the one that counts heads.
  std::size_t heads;
  std::size_t causal;
  /// If given, the sequences have lengths of their own.
  std::size_t lengths = kNoInput;
};

constexpr auto kAttentions =
    std::to_array<AttentionSchema>({{"_scaled_dot_product_cudnn_attention", 0, 1, 6},
                                    {"_scaled_dot_product_cudnn_attention_backward", 1, 1, 14, 9},
                                    {"_cudnn_attention_forward", 0, 1, 10, 4},
                                    {"_cudnn_attention_backward", 1, 1, 14, 9},
                                    {"_flash_attention_forward", 0, 2, 8, 3},
                                    {"_flash_attention_backward", 1, 2, 11, 6},
                                    {"_efficient_attention_forward", 0, 2, 9, 4},
                                    {"_efficient_attention_backward", 1, 2, 14, 6}});

OperatorCost attentionCost(Inputs inputs, const AttentionSchema& schema) {
  const std::string_view causal = valueAt(inputs, schema.causal);
  const bool isCausal = causal == "True" || causal == "1" || causal == "2";
  if ((!isCausal && causal != "False" && causal != "0") ||
      (schema.lengths < inputs.size() && !inputs[schema.lengths].dims.empty()))
    return kUnknownProduct;
  const Inputs operands = inputs.subspan(schema.query, 3);
  if (std::ranges::any_of(operands, [](const OperatorInput& operand) { return operand.dims.size() != 4; }))
    return kUnknownProduct;
  const Sizes& query = operands[0].dims;
  const Sizes& key = operands[1].dims;
  const Sizes& value = operands[2].dims;
  const std::size_t length = 3 - schema.heads;
  if (query[0] != key[0] || query[3] != key[3] || key[length] != value[length] ||
      (isCausal && query[length] != key[length]))
    return kUnknownProduct;
  const double rows = productOf(std::span(query).first(3));
  const auto depth = static_cast<double>(query[3]);
  const auto valueDepth = static_cast<double>(value[3]);
  const bool isBackward = schema.query > 0;
  const double bytes = storedBytes(operands[0]) + storedBytes(operands[1]) + storedBytes(operands[2]) +
                       rows * valueDepth * widthOf(operands[0]);
  return {(isCausal ? 1 : 2) * rows * static_cast<double>(key[length]) *
              (isBackward ? 3 * depth + 2 * valueDepth : depth + valueDepth),
          (isBackward ? 2 : 1) * bytes, precisionOf(operands[0])};
}

bool isElementwise(std::string_view name) {
  constexpr std::string_view kNames =
      " abs add addcdiv addcmul clamp clamp_max clamp_min cos div erf exp gelu gelu_backward leaky_relu lerp log "
      "maximum minimum mul neg pow reciprocal "
      "relu rsqrt sigmoid sigmoid_backward silu silu_backward sin sqrt sub tanh tanh_backward threshold_backward ";
  return contains(kNames, " " + std::string(name.substr(0, name.size() - (name.ends_with('_') ? 1 : 0))) + " ");
}

/// The output has the inputs' sizes, broadcast. Where their types differ, its own is not known.
double elementwiseBytes(Inputs inputs, bool isInPlace) {
  Sizes output;
  double bytes = 0;
  const OperatorInput* first = nullptr;
  for (const OperatorInput& input : inputs) {
    if (!input.isPlain) return kUnknownFigure;
    if (input.dims.empty()) continue;
    if (first == nullptr) first = &input;
    if (!isInPlace && input.type != first->type) return kUnknownFigure;
    bytes += storedBytes(input);
    output.resize(std::max(output.size(), input.dims.size()), 1);
    for (std::size_t i = 0; i < input.dims.size(); ++i) {
      const std::int64_t size = input.dims[input.dims.size() - 1 - i];
      if (size != 1 && output[i] != 1 && output[i] != size) return kUnknownFigure;
      if (size != 1) output[i] = size;
    }
  }
  return first == nullptr ? kUnknownFigure : bytes + productOf(output) * widthOf(*first);
}

OperatorCost atenCost(std::string_view name, Inputs inputs) {
  if (name == "mm" || name == "_scaled_mm") return matrixProductCost(inputs, 0, 2, name == "mm");
  if (name == "addmm" || name == "_addmm_activation") return matrixProductCost(inputs, 1, 2, true);
  if (name == "bmm" || name == "baddbmm") return matrixProductCost(inputs, name == "bmm" ? 0 : 1, 3, true);
  if (const auto schema = std::ranges::find(kConvolutions, name, &ConvolutionSchema::name);
      schema != kConvolutions.end())
    return convolutionCost(inputs, *schema);
  if (name == "cudnn_convolution_transpose") return transposedCost(inputs);
  if (name == "convolution_backward") return convolutionBackwardCost(inputs);
  if (const auto schema = std::ranges::find(kAttentions, name, &AttentionSchema::name); schema != kAttentions.end())
    return attentionCost(inputs, *schema);
  if (name == "copy_" && inputs.size() >= 2) return {0, storedBytes(inputs[0]) + storedBytes(inputs[1])};
  if ((name == "fill_" || name == "zero_") && !inputs.empty()) return {0, storedBytes(inputs[0])};
  return {0, isElementwise(name) ? elementwiseBytes(inputs, name.ends_with('_')) : kUnknownFigure};
}

}  // namespace

OperatorCost costOf(std::string_view operatorName, Inputs inputs) {
  constexpr std::string_view kPrefix = "aten::";
  constexpr double kAbsurd = 1e21;
  OperatorCost cost =
      operatorName.starts_with(kPrefix) ? atenCost(operatorName.substr(kPrefix.size()), inputs) : OperatorCost();
  for (double* figure : {&cost.flops, &cost.bytes}) {
    if (*figure > kAbsurd) *figure = kUnknownFigure;
  }
  return cost;
}

std::optional<Precision> floatPrecisionOf(std::string_view kernelName) {
  if (containsAny(kernelName, {"tf32", "_sss_"}) ||
      (contains(kernelName, "tensorop_s1688") && !contains(kernelName, "f16")))
    return Precision::Tf32;
  if (containsAny(kernelName, {"sgemm", "ffma", "simt", "scudnn", "gemv", "gemmk1", "gemmSN"})) return Precision::Fp32;
  return std::nullopt;
}

}  // namespace warpline
