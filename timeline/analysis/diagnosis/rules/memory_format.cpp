#include <fmt/format.h>

#include "timeline/analysis/diagnosis/fixed_work.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

Fixes memoryFormat(const RuleInput& in) {
  // What kernels for channels last take of the time of those for channels first.
  constexpr Estimate kChannelsLast{0.25, 0.38, 0.6};
  const std::vector<bool> isForChannelsLast =
      in.kernelsWith({"_channels_last_", "batchnorm_fwtr_nhwc", "bn_fw_inf_1C11_kernel_NHWC"});
  const std::vector<bool> isForChannelsFirst =
      in.kernelsWith({"batch_norm_collect_statistics_kernel", "batch_norm_backward_kernel",
                      "batch_norm_transform_input_kernel", "bn_fw_tr_", "bn_bw_", "conv_depthwise2d_"});
  FixedWork fixed(in);
  std::int64_t convolutions = 0;
  std::int64_t changes = 0;
  Duration changing;
  for (const std::vector<Work>& stream : in.streams) {
    for (const Work& work : stream) {
      if (isForChannelsLast[indexOf(work.name)]) return {};
      if (work.role == WorkRole::LayoutChange) {
        fixed.remove(work);
        ++changes;
        changing += work.time();
      } else if (isForChannelsFirst[indexOf(work.name)]) {
        fixed.scale(work, kChannelsLast);
      } else if (work.role == WorkRole::Convolution) {
        ++convolutions;
      }
    }
  }
  // cuDNN also pads the input of a first layer with these kernels, whatever the format.
  if (changes == 0 || changes < convolutions / 4) return {};
  const GraphWindow& window = in.graph.window;
  const Duration slower = fixed.evidence().time - window.scaledUp(changing);
  return {
      fixed.fix("Keep the tensors of the convolutions in the channels-last format",
                fmt::format("cuDNN converts tensors to channels last and back {}, which takes {}.{}",
                            formatCount(window.scaledUp(changes), "time"), formatDuration(window.scaledUp(changing)),
                            slower.ns > 0 ? fmt::format(" Other kernels that are slower with channels first take {}.",
                                                        formatDuration(slower))
                                          : ""),
                "What is faster with channels last")};
}

}  // namespace

Rule memoryFormatRule() {
  return {.code = "memory_format",
          .bound = Bound::Kernels,
          .cites = "cuDNN's changes of layout, at least one for every four convolutions",
          .replay = "Without them. Batch normalization and depthwise convolutions take 0.25 to 0.6 times as long",
          .findFixes = memoryFormat,
          .advice = {"Keep the tensors in NHWC (CUDNN_TENSOR_NHWC), which tensor cores need.",
                     "For 2D convolutions, call .to(memory_format=torch.channels_last) on the model and on its input. "
                     "Code that calls .view() may then need .reshape(), and grouped convolutions can get slower."},
          .hasPlace = false};
}

}  // namespace warpline
