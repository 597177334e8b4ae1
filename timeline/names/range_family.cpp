#include "timeline/names/range_family.h"

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "timeline/base/number_parsing.h"
#include "timeline/base/text.h"

namespace warpline {
namespace {

constexpr std::string_view kDecimalDigits = "0123456789";
constexpr std::string_view kVllmStep = "execute_context_N_generation_N";
constexpr std::string_view kSglangStep = "step[…]";
constexpr std::string_view kTensorRtStep = "[Executor] _forward_step";

bool isLetter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || static_cast<unsigned char>(c) >= 0x80;
}

bool isStepWord(std::string_view word) {
  return word == "step" || word == "iter" || word == "iteration" || word == "timestep";
}

bool isLayerWord(std::string_view word) {
  return word == "layer" || word == "layers" || word == "block" || word == "blocks" || word == "blk" || word == "h";
}

bool isCountedWord(std::string_view word) {
  constexpr auto kOthers =
      std::to_array<std::string_view>({"batch", "microbatch", "minibatch", "epoch", "frame", "token", "round", "it"});
  return isStepWord(word) || (isLayerWord(word) && word != "h") || std::ranges::count(kOthers, word) > 0;
}

using Count = std::optional<std::int64_t>;

Count leadingCount(std::string_view text) {
  constexpr std::size_t kMostDigits = 15;
  const std::string_view digits = text.substr(0, text.find_first_not_of(kDecimalDigits));
  return digits.empty() || digits.size() > kMostDigits ? std::nullopt : parseWholeNumber(digits);
}

/// Empty if `name` lacks the mark.
std::string_view textAfter(std::string_view name, std::string_view mark) {
  const std::size_t at = name.find(mark);
  return at == std::string_view::npos ? std::string_view() : name.substr(at + mark.size());
}

Count countBefore(std::string_view name, std::string_view mark) {
  const std::size_t at = name.find(mark);
  if (at == std::string_view::npos) return std::nullopt;
  return leadingCount(name.substr(name.substr(0, at).find_last_not_of(kDecimalDigits) + 1));
}

/// The requests of one phase in a pass.
struct Requests {
  Count count;
  Count tokens;
};

/// vLLM writes "2(6144)", "2(6144_788544)" or "2(sq6144sk…)" after the mark.
Requests vllmRequests(std::string_view name, std::string_view mark) {
  std::string_view text = textAfter(name, mark);
  const Count count = leadingCount(text);
  text.remove_prefix(std::min(text.find_first_not_of(kDecimalDigits), text.size()));
  if (!text.starts_with('(')) return {count};
  return {count, leadingCount(text.substr(text.starts_with("(sq") ? 3 : 1))};
}

struct ServingStep {
  std::string_view family;
  StepPhase phase;
  Count tokens;
  Count decodeRequests;
};

std::optional<ServingStep> stepOfRequests(std::string_view family, const Requests& prefills, const Requests& decodes) {
  if (!prefills.count || !decodes.count) return std::nullopt;
  ServingStep step{.family = family, .phase = StepPhase::Decode, .decodeRequests = decodes.count};
  if (*prefills.count > 0) step.phase = *decodes.count > 0 ? StepPhase::Mixed : StepPhase::Prefill;
  if ((prefills.tokens || *prefills.count == 0) && (decodes.tokens || *decodes.count == 0))
    step.tokens = prefills.tokens.value_or(0) + decodes.tokens.value_or(0);
  return step;
}

std::optional<ServingStep> servingStepOf(std::string_view name) {
  if (name.starts_with("execute_"))
    return stepOfRequests(kVllmStep, vllmRequests(name, "context_"), vllmRequests(name, "generation_"));
  if (contains(name, "_forward_step")) {
    const Count decodes = countBefore(name, " gen reqs");
    return stepOfRequests(kTensorRtStep, {countBefore(name, " ctx reqs"), countBefore(name, " ctx tokens")},
                          {decodes, decodes});
  }
  if (!name.starts_with("step[")) return std::nullopt;
  const Count tokens = leadingCount(textAfter(name, " toks="));
  const Count requests = leadingCount(textAfter(name, " bs="));
  if (name.starts_with("step[EXTEND") || name.starts_with("step[PREFILL"))
    return ServingStep{kSglangStep, StepPhase::Prefill, tokens};
  if (name.starts_with("step[DECODE"))
    return ServingStep{kSglangStep, StepPhase::Decode, tokens ? tokens : requests, requests};
  if (name.starts_with("step[TARGET_VERIFY")) return ServingStep{kSglangStep, StepPhase::Decode, tokens, requests};
  if (name.starts_with("step[MIXED")) return ServingStep{kSglangStep, StepPhase::Mixed, tokens};
  return std::nullopt;
}

bool isBalanced(std::string_view text) {
  return std::ranges::count(text, '(') == std::ranges::count(text, ')') &&
         std::ranges::count(text, '[') == std::ranges::count(text, ']');
}

}  // namespace

std::string familyOf(std::string_view name) {
  for (const std::string_view mark : {", op_id", ", seq", ", sizes"}) name = name.substr(0, name.find(mark));
  if (name.find_first_of(kDecimalDigits) == std::string_view::npos && !name.starts_with("step["))
    return std::string(name);
  if (const std::optional<ServingStep> serving = servingStepOf(name)) return std::string(serving->family);
  std::string family;
  // Where the last word ends, if only numbers and punctuation follow it; else 0.
  std::size_t stem = 0;
  std::size_t wordEnd = 0;
  for (std::size_t at = 0; at < name.size();) {
    const std::size_t end = std::min(name.find_first_not_of(kDecimalDigits, at), name.size());
    const bool isJoined = at > 0 && isLetter(name[at - 1]);
    const auto followsCountedWord = [&] {
      constexpr std::size_t kLongestWord = 16;
      const std::vector<std::string> words =
          wordsOf(name.substr(at - std::min(at, kLongestWord), std::min(at, kLongestWord)));
      return !words.empty() && isCountedWord(words.back());
    };
    if (end > at && (end == name.size() || !isLetter(name[end])) && (!isJoined || followsCountedWord())) {
      family += isJoined ? " N" : "N";
      stem = wordEnd;
    } else {
      family += name.substr(at, std::max<std::size_t>(end - at, 1));
      if (end > at || isLetter(name[at]) || (stem == 0 && (name[at] == ')' || name[at] == ']'))) {
        wordEnd = family.size();
        stem = 0;
      }
    }
    at = std::max(end, at + 1);
  }
  if (stem > 0 && isBalanced(std::string_view(family).substr(0, stem))) family.resize(stem);
  // "steps 3 to 4", "step 3 of 10".
  for (const std::string_view rest : {" N to", " N of"}) {
    if (family.ends_with(rest)) family.erase(family.size() - rest.size());
  }
  return family;
}

RangeRole roleOf(std::string_view family) {
  if (family == kVllmStep) return RangeRole::Step;
  std::vector<std::string> words = wordsOf(family);
  std::erase_if(words, [](const std::string& word) { return word == "n" || word == "of"; });
  if (words.empty()) return RangeRole::Other;
  if (isStepWord(words.back())) return RangeRole::Step;
  if (std::ranges::any_of(words, isLayerWord)) return RangeRole::Layer;
  const auto suggestsStep = [](const std::string& word) {
    return contains(word, "step") || word.starts_with("iter") || word.ends_with("batch");
  };
  return std::ranges::any_of(words, suggestsStep) ? RangeRole::LikeStep : RangeRole::Other;
}

StepPhase phaseOf(std::string_view name) {
  const std::optional<ServingStep> serving = servingStepOf(name);
  return serving ? serving->phase : StepPhase::None;
}

std::optional<StepTokens> tokensOf(std::string_view name) {
  const std::optional<ServingStep> serving = servingStepOf(name);
  if (!serving) return std::nullopt;
  const std::int64_t count = serving->tokens.value_or(0);
  if (count == 0) return std::nullopt;
  return StepTokens{count, serving->phase == StepPhase::Decode && serving->decodeRequests == count};
}

}  // namespace warpline
