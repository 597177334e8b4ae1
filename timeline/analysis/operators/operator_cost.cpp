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

/// The bytes of an element whose type is given by its number in PyTorch's ScalarType; `otherwise` if none is given.
double widthOfTypeNumber(std::string_view number, double otherwise) {
  if (number.empty()) return otherwise;
  if (number == "5" || number == "15") return 2;
  if (number == "6" || number == "7") return number == "6" ? 4 : 8;
  return number == "23" || number == "24" || number == "25" || number == "26" ? 1 : kUnknownFigure;
}

/// Where a matrix product has its arguments.
struct ProductSchema {
  std::string_view name;
  /// The right operand follows the left. Only a bias comes before them.
  std::size_t left = 0;
  /// Of both operands. It is 0 for a grouped product, each of whose operands has 2 or 3 dimensions.
  std::size_t rank = 2;
  std::size_t outputType = kNoInput;
  /// Of a grouped product: where each group ends.
  std::size_t offsets = kNoInput;
  /// The dimensions to sum over, if the caller may choose them.
  std::size_t contraction = kNoInput;
};

constexpr auto kProducts = std::to_array<ProductSchema>({
    {.name = "mm", .outputType = 2},
    {.name = "addmm", .left = 1},
    {.name = "_addmm_activation", .left = 1},
    {.name = "bmm", .rank = 3, .outputType = 2},
    {.name = "baddbmm", .left = 1, .rank = 3},
    {.name = "_scaled_mm", .outputType = 6},
    {.name = "_scaled_mm_v2", .outputType = 9, .contraction = 10},
    {.name = "_grouped_mm", .rank = 0, .outputType = 4, .offsets = 2},
    {.name = "_scaled_grouped_mm", .rank = 0, .outputType = 7, .offsets = 4},
    {.name = "_scaled_grouped_mm_v2", .rank = 0, .outputType = 10, .offsets = 8, .contraction = 11},
});

bool canMultiply(const OperatorInput& left, const OperatorInput& right, const ProductSchema& schema) {
  const auto fits = [&](const OperatorInput& operand) {
    const std::size_t rank = operand.dims.size();
    return schema.rank == 0 ? rank == 2 || rank == 3 : rank == schema.rank;
  };
  // An operand that alone has no strides is sparse.
  return fits(left) && fits(right) && left.dims.back() == right.dims[right.dims.size() - 2] &&
         (left.dims.size() == 2 || right.dims.size() == 2 || left.dims[0] == right.dims[0]) &&
         left.strides.empty() == right.strides.empty();
}

/// The real multiplications for each pair of stored elements. FP4 packs two values into an element.
double multiplicationsOf(const OperatorInput& left, const OperatorInput& right, bool isScaled) {
  if (contains(left.type, "complex")) return 4;
  if (!isScaled) return 1;
  const std::optional<Precision> precision = precisionOf(left);
  if (!precision || precision != precisionOf(right)) return kUnknownFigure;
  return precision == Precision::Fp4 ? 2 : 1;
}

OperatorCost matrixProductCost(Inputs inputs, const ProductSchema& schema) {
  if (inputs.size() < schema.left + 2) return kUnknownProduct;
  const OperatorInput& left = inputs[schema.left];
  const OperatorInput& right = inputs[schema.left + 1];
  const std::string_view contraction = valueAt(inputs, schema.contraction);
  if (!canMultiply(left, right, schema) ||
      (!itemsOf(contraction).empty() && contraction != "[1, 0]" && contraction != "[-1, -2]"))
    return kUnknownProduct;
  // Where only one operand has a matrix for each group, the groups share out the other's rows or columns.
  const bool isBatched = left.dims.size() == 3 && right.dims.size() == 3;
  double outputs = static_cast<double>(isBatched ? left.dims[0] : 1) *
                   static_cast<double>(left.dims[left.dims.size() - 2]) * static_cast<double>(right.dims.back());
  const bool isScaled = schema.name.starts_with("_scaled");
  const double flops = 2 * outputs * static_cast<double>(left.dims.back()) * multiplicationsOf(left, right, isScaled);
  // Where neither has, they share out the inner size, and each writes a whole output.
  if (schema.rank == 0 && left.dims.size() == 2 && right.dims.size() == 2) {
    const bool hasOffsets = schema.offsets < inputs.size() && inputs[schema.offsets].dims.size() == 1;
    outputs *= hasOffsets ? productOf(inputs[schema.offsets].dims) : kUnknownFigure;
  }
  const double width = widthOfTypeNumber(valueAt(inputs, schema.outputType), isScaled ? 2 : widthOf(left));
  OperatorCost cost{flops, storedBytes(left) + storedBytes(right) + outputs * width, precisionOf(left)};
  cost.mayCountPadding = schema.rank == 0 && !isBatched;
  if (schema.left > 0) cost.bytes += storedBytes(inputs[0]);
  const auto along = [](const OperatorInput& tensor) {
    const std::size_t rank = tensor.dims.size();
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
  return input.dims.size() >= 3 && input.dims.size() == weight.dims.size() && !contains(weight.type, "complex");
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
  /// The first of the arguments that narrow what a query sees.
  std::size_t window = kNoInput;
};

constexpr auto kAttentions =
    std::to_array<AttentionSchema>({{"_scaled_dot_product_cudnn_attention", 0, 1, 6},
                                    {"_scaled_dot_product_cudnn_attention_backward", 1, 1, 14, 9},
                                    {"_cudnn_attention_forward", 0, 1, 10, 4},
                                    {"_cudnn_attention_backward", 1, 1, 14, 9},
                                    {"_flash_attention_forward", 0, 2, 8, 3, 11},
                                    {"_flash_attention_backward", 1, 2, 11, 6, 15},
                                    {"_efficient_attention_forward", 0, 2, 9, 4, 12},
                                    {"_efficient_attention_backward", 1, 2, 14, 6, 18}});

/// The pairs of a query and a key that one head computes.
double attendedPairs(Inputs inputs, const AttentionSchema& schema, double queries, double keys, bool isCausal) {
  const Inputs limits = inputs.subspan(std::min(schema.window, inputs.size()));
  const auto reachAt = [&](std::size_t i) {
    const std::int64_t reach = parseWholeNumber(valueAt(limits, i)).value_or(-1);
    return reach < 0 ? keys : std::min(static_cast<double>(reach), keys);
  };
  double before = keys;
  double after = keys;
  if (schema.name.starts_with("_flash")) {
    // The two sides of the window are followed by the number of keys that each sequence uses.
    if (limits.size() > 2 && !limits[2].dims.empty()) return kUnknownFigure;
    before = reachAt(0);
    after = reachAt(1);
  } else {
    // Memory-efficient attention has moved its window and its lengths about between releases.
    for (std::size_t i = 0; i < limits.size(); ++i) {
      if (!limits[i].dims.empty() || (reachAt(i) > 0 && reachAt(i) < keys)) return kUnknownFigure;
    }
  }
  if (!isCausal && before == keys && after == keys) return queries * keys;
  if (queries != keys) return kUnknownFigure;
  if (isCausal && before == keys) return queries * keys / 2;
  const auto beyond = [keys](double reach) { return (keys - reach) * (keys - reach - 1) / 2; };
  return queries * keys - beyond(before) - beyond(isCausal ? 0 : after);
}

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
  if (query[0] != key[0] || query[3] != key[3] || key[length] != value[length]) return kUnknownProduct;
  const double rows = productOf(std::span(query).first(3));
  const auto depth = static_cast<double>(query[3]);
  const auto valueDepth = static_cast<double>(value[3]);
  const bool isBackward = schema.query > 0;
  const double bytes = storedBytes(operands[0]) + storedBytes(operands[1]) + storedBytes(operands[2]) +
                       rows * valueDepth * widthOf(operands[0]);
  const double heads = static_cast<double>(query[0]) * static_cast<double>(query[schema.heads]);
  const double pairs =
      attendedPairs(inputs, schema, static_cast<double>(query[length]), static_cast<double>(key[length]), isCausal);
  return {2 * heads * pairs * (isBackward ? 3 * depth + 2 * valueDepth : depth + valueDepth),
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

bool isNormalization(std::string_view name) {
  constexpr std::string_view kNames =
      " _softmax _log_softmax _softmax_backward_data _log_softmax_backward_data native_layer_norm "
      "native_layer_norm_backward _fused_rms_norm _fused_rms_norm_backward native_group_norm "
      "native_group_norm_backward "
      "native_batch_norm native_batch_norm_backward _native_batch_norm_legit cudnn_batch_norm "
      "cudnn_batch_norm_backward "
      "miopen_batch_norm miopen_batch_norm_backward ";
  return contains(kNames, " " + std::string(name) + " ");
}

/// The output has the sizes of the first input. The statistics that it also writes are too small to count.
double normalizationBytes(std::string_view name, Inputs inputs) {
  if (inputs.empty() || inputs[0].dims.empty()) return kUnknownFigure;
  double width = widthOf(inputs[0]);
  if (name.ends_with("softmax") && valueAt(inputs, 2) == "True") width = 4;
  if (name.ends_with("softmax_backward_data")) width = widthOfTypeNumber(valueAt(inputs, 3), width);
  // A backward operator ends with a mask of the gradients that it computes.
  if (inputs.back().value.starts_with("[False")) width = 0;
  double bytes = productOf(inputs[0].dims) * width;
  for (const OperatorInput& input : inputs) {
    if (!input.dims.empty()) bytes += storedBytes(input);
  }
  return bytes;
}

constexpr std::string_view kAtenPrefix = "aten::";

OperatorCost atenCost(std::string_view name, Inputs inputs) {
  if (const auto schema = std::ranges::find(kProducts, name, &ProductSchema::name); schema != kProducts.end())
    return matrixProductCost(inputs, *schema);
  if (isNormalization(name)) return {0, normalizationBytes(name, inputs)};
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

bool isAtenOperator(std::string_view operatorName) { return operatorName.starts_with(kAtenPrefix); }

KernelClass classOfOperator(std::string_view operatorName) {
  if (!isAtenOperator(operatorName)) return KernelClass::Other;
  const std::string_view name = operatorName.substr(kAtenPrefix.size());
  if (std::ranges::count(kProducts, name, &ProductSchema::name) > 0) return KernelClass::MatrixProduct;
  if (std::ranges::count(kAttentions, name, &AttentionSchema::name) > 0) return KernelClass::Attention;
  if (std::ranges::count(kConvolutions, name, &ConvolutionSchema::name) > 0) return KernelClass::Convolution;
  if (isNormalization(name)) return KernelClass::Normalization;
  return isElementwise(name) || name == "copy_" || name == "fill_" ? KernelClass::Elementwise : KernelClass::Other;
}

OperatorCost costOf(std::string_view operatorName, Inputs inputs) {
  constexpr double kAbsurd = 1e21;
  OperatorCost cost =
      isAtenOperator(operatorName) ? atenCost(operatorName.substr(kAtenPrefix.size()), inputs) : OperatorCost();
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
