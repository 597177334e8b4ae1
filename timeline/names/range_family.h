#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace warpline {

/// A range's name without what numbers its instances: "ProfilerStep" for "ProfilerStep#7", "step" for "step9" and
/// "step 9/100", "batch N of loader" for "batch 3 of loader", "aten::add" for "aten::add, op_id = 93".
///
/// Digits that follow a letter may be part of the word, as in "conv2" and "fp16". They go only after a word for a step
/// or a layer.
[[nodiscard]] std::string familyOf(std::string_view name);

/// What the name of a family suggests.
enum class RangeRole : std::uint8_t {
  Other,
  /// It has a word such as "steps" or "batch".
  LikeStep,
  /// It ends in a word such as "step", so even a single range of that name is one.
  Step,
  /// One of the equal parts of a model.
  Layer,
};

[[nodiscard]] RangeRole roleOf(std::string_view family);

/// What a forward pass of a server of language models works on.
enum class StepPhase : std::uint8_t { None, Prefill, Decode, Mixed };

/// From the names that vLLM, SGLang and TensorRT-LLM give their passes.
[[nodiscard]] StepPhase phaseOf(std::string_view name);

/// What such a pass works on.
struct StepTokens {
  /// Of prompts, and those that are generated or verified.
  std::int64_t count = 0;
  /// It only decodes, and gives each request exactly one token.
  bool isOnePerRequest = false;
};

/// Nothing unless the name counts all the tokens of the pass, and there are some.
[[nodiscard]] std::optional<StepTokens> tokensOf(std::string_view name);

}  // namespace warpline
