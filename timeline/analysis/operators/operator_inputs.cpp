#include "timeline/analysis/operators/operator_inputs.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "timeline/base/text.h"

namespace warpline {
namespace {

struct ElementType {
  /// In lower case, without "c10::".
  std::string_view name;
  std::string_view title;
  int bytes;
};

constexpr auto kElementTypes = std::to_array<ElementType>({{"float", "FP32", 4},
                                                           {"double", "FP64", 8},
                                                           {"half", "FP16", 2},
                                                           {"bfloat16", "BF16", 2},
                                                           {"float8_e4m3fn", "FP8", 1},
                                                           {"float8_e5m2", "FP8", 1},
                                                           {"float8_e4m3fnuz", "FP8", 1},
                                                           {"float8_e5m2fnuz", "FP8", 1},
                                                           {"float8_e8m0fnu", "E8M0", 1},
                                                           {"float4_e2m1fn_x2", "FP4", 1},
                                                           {"complex<float>", "complex FP32", 8},
                                                           {"complex<double>", "complex FP64", 16},
                                                           {"long int", "INT64", 8},
                                                           {"long", "INT64", 8},
                                                           {"__int64", "INT64", 8},
                                                           {"int", "INT32", 4},
                                                           {"short int", "INT16", 2},
                                                           {"short", "INT16", 2},
                                                           {"signed char", "INT8", 1},
                                                           {"char", "INT8", 1},
                                                           {"unsigned char", "UINT8", 1},
                                                           {"byte", "UINT8", 1},
                                                           {"bool", "bool", 1}});

const ElementType* findElementType(std::string_view type) {
  const std::string name = lowerCase(type.substr(type.rfind(':') + 1));
  const auto found = std::ranges::find(kElementTypes, name, &ElementType::name);
  return found == kElementTypes.end() ? nullptr : &*found;
}

std::optional<std::vector<std::int64_t>> sizesIn(const nlohmann::json& list) {
  if (!list.is_array()) return std::nullopt;
  std::vector<std::int64_t> sizes;
  for (const nlohmann::json& size : list) {
    if (!size.is_number_unsigned() || size.get<std::int64_t>() < 0) return std::nullopt;
    sizes.push_back(size);
  }
  return sizes;
}

}  // namespace

InputReader::InputReader(const Trace& trace)
    : trace_(trace),
      keys_{keyNamed(trace, "Input Dims"), keyNamed(trace, "Input Strides"), keyNamed(trace, "Input type"),
            keyNamed(trace, "Concrete Inputs")} {
  if (!keys_[0]) keys_[0] = keyNamed(trace, "Input dims");
}

InputReader::Texts InputReader::textsOf(EventId event) const {
  Texts texts;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    const AttributeId id = keys_.at(i) ? trace_.attributes().find(event, *keys_.at(i)) : AttributeId::None;
    if (id != AttributeId::None) texts.at(i) = trace_.attributes()[id].text;
  }
  if (texts[0].empty()) texts[0] = partOfName(trace_.fullName(trace_.nameOf(event)), ", sizes = ");
  return texts;
}

std::vector<OperatorInput> InputReader::parse(const Texts& texts) {
  std::array<nlohmann::json, 4> lists;
  for (std::size_t i = 0; i < texts.size(); ++i) lists.at(i) = nlohmann::json::parse(texts.at(i), nullptr, false);
  const auto& [dims, strides, types, values] = lists;
  std::vector<OperatorInput> inputs(dims.is_array() ? dims.size() : 0);
  // A list of another length is not about these inputs.
  const auto fits = [&inputs](const nlohmann::json& list) { return list.is_array() && list.size() == inputs.size(); };
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    OperatorInput& input = inputs[i];
    const std::optional<std::vector<std::int64_t>> sizes = sizesIn(dims[i]);
    input.isPlain = sizes.has_value();
    if (sizes) input.dims = *sizes;
    if (fits(strides)) input.strides = sizesIn(strides[i]).value_or(input.strides);
    if (fits(types) && types[i].is_string()) input.type = types[i];
    if (fits(values) && values[i].is_string()) input.value = values[i];
  }
  return inputs;
}

std::optional<int> elementBytesOf(std::string_view type) {
  const ElementType* known = findElementType(type);
  return known != nullptr ? std::optional(known->bytes) : std::nullopt;
}

std::string describeShapes(std::span<const OperatorInput> inputs) {
  std::vector<std::string> shapes;
  for (const OperatorInput& input : inputs) {
    std::vector<std::string> sizes(input.dims.size());
    std::ranges::transform(input.dims, sizes.begin(), [](std::int64_t size) { return std::to_string(size); });
    if (!sizes.empty()) shapes.push_back(joined(sizes, "×"));
  }
  return joined(shapes, ", ");
}

std::string describeTypes(std::span<const OperatorInput> inputs) {
  std::vector<std::string> types;
  for (const OperatorInput& input : inputs) {
    const ElementType* known = findElementType(input.type);
    if (!input.dims.empty() && !input.type.empty()) types.emplace_back(known != nullptr ? known->title : input.type);
  }
  if (!types.empty() && std::ranges::count(types, types[0]) == std::ssize(types)) types.resize(1);
  return joined(types, ", ");
}

}  // namespace warpline
