#include <fmt/format.h>

#include "timeline/analysis/diagnosis/fixed_work.h"
#include "timeline/analysis/operators/breakdown.h"
#include "timeline/analysis/operators/launch_sites.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

/// The kernels from the product before a softmax to the last product after it; or none. Only passes over the scores lie
/// between, such as a scale, a mask, a cast or dropout. The backward pass has two products on each side.
std::span<const Work> attentionAround(const RuleInput& in, std::span<const Work> stream, std::size_t softmax) {
  // A model's last layer and the first of its next step may also have a softmax between them, but all products of
  // attention have the same FLOPs.
  constexpr std::int64_t kMostUnlike = 3;
  const std::size_t wanted = stream[softmax].role == WorkRole::SoftmaxBackward ? 2 : 1;
  const auto isPass = [&](const Work& work) {
    return work.role == WorkRole::Pass || containsAny(in.traces.shortName(work.name), {"dropout", "masked_scale"});
  };
  std::vector<std::size_t> products;
  for (std::size_t i = softmax; i-- > 0 && products.size() < wanted;) {
    if (stream[i].role == WorkRole::Product) {
      products.insert(products.begin(), i);
    } else if (!isPass(stream[i])) {
      break;
    }
  }
  if (products.size() < wanted) return {};
  for (std::size_t i = softmax + 1; i < stream.size() && products.size() < 2 * wanted; ++i) {
    if (stream[i].role == WorkRole::Product) {
      products.push_back(i);
    } else if (!isPass(stream[i])) {
      break;
    }
  }
  if (products.size() < 2 * wanted) return {};
  const auto [shortest, longest] = std::ranges::minmax(products, {}, [&](std::size_t i) { return stream[i].time(); });
  if (stream[longest].time() > stream[shortest].time() * kMostUnlike) return {};
  const EventRef first = stream[products.front()].event;
  const LaunchSites& sites = launchSitesOf(in.traces[first.trace], in.job);
  const std::string_view operatorName = sites.shapes[sites.of(first.event).shape].name;
  if (operatorName == "aten::mm" || operatorName == "aten::addmm") return {};
  // A fused kernel reads and writes the heads where they lie, so the copies that put them in order go too.
  const auto isCopy = [&](const Work& work) { return contains(in.traces.shortName(work.name), "direct_copy"); };
  std::size_t begin = products.front();
  std::size_t end = products.back() + 1;
  while (begin > 0 && isCopy(stream[begin - 1])) --begin;
  while (end < stream.size() && isCopy(stream[end])) ++end;
  return stream.subspan(begin, end - begin);
}

Fixes unfusedAttention(const RuleInput& in) {
  // What the fused kernels take of the time of the products alone. Those of 16 bits wait for memory, and FP32's do not.
  constexpr Estimate kForward{0.25, 0.5, 0.7};
  constexpr Estimate kBackward{0.45, 0.7, 1.2};
  constexpr Estimate kInFp32{1.0, 1.4, 1.9};
  FixedWork fixed(in);
  std::int64_t count = 0;
  for (const std::vector<Work>& stream : in.streams) {
    std::span<const Work> rest = stream;
    for (std::size_t i = 0; i < rest.size(); ++i) {
      const WorkRole role = rest[i].role;
      if (role != WorkRole::Softmax && role != WorkRole::SoftmaxBackward) continue;
      const std::span<const Work> kernels = attentionAround(in, rest, i);
      if (kernels.empty()) continue;
      Duration products;
      for (const Work& work : kernels) products += work.role == WorkRole::Product ? work.time() : Duration();
      const SharedName product = std::ranges::find(kernels, WorkRole::Product, &Work::role)->name;
      const bool isFp32 = floatPrecisionOf(in.traces.fullName(product)) == Precision::Fp32;
      const Estimate ratio = role == WorkRole::Softmax ? kForward : kBackward;
      fixed.replace(kernels, (isFp32 ? kInFp32 : ratio) * products.real());
      ++count;
      rest = {kernels.end(), rest.end()};
      i = 0;
    }
  }
  return {fixed.fix(
      "Use fused attention",
      fmt::format("Attention runs {} as products with a softmax between them, which write all the scores to "
                  "memory and read them again. That takes {}.",
                  formatCount(in.graph.window.scaledUp(count), "time"), formatDuration(fixed.evidence().time)),
      "Fused attention")};
}

}  // namespace

Rule unfusedAttentionRule() {
  return {
      .code = "unfused_attention",
      .bound = Bound::Kernels,
      .cites = "A softmax between products of like length, with only elementwise kernels among them",
      .replay = "One kernel, of 0.25 to 1.2 times the products' time, or 1 to 1.9 times in FP32",
      .findFixes = unfusedAttention,
      .advice = {"Use a fused kernel, such as cuDNN's attention or FlashAttention. The scores are then never stored.",
                 "Call F.scaled_dot_product_attention, or in Hugging Face models set attn_implementation=\"sdpa\". It "
                 "does not return the weights, and rounds differently. If you call it already, its mask, type or "
                 "head size has made it fall back to the unfused path.",
                 "Call jax.nn.dot_product_attention with implementation=\"cudnn\", which needs 16-bit inputs."}};
}

}  // namespace warpline
