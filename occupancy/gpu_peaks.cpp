#include "occupancy/gpu_peaks.h"

#include <algorithm>
#include <string>

namespace warpline {
namespace {

struct PeaksOfModel {
  /// Words that the name must have.
  std::array<std::string_view, 3> words;
  int smCount;
  GpuPeaks peaks;
};

// The first that fits is taken. docs/operators.md gives the sources.
constexpr auto kPeaksOfModels = std::to_array<PeaksOfModel>({
    {{"V100", "PCIE"}, 80, {{14, 0, 112}, 900}},
    {{"V100", "SXM2"}, 80, {{15.7, 0, 125}, 900}},
    {{"T4"}, 40, {{8.1, 0, 65}, 320}},
    {{"A100", "40GB"}, 108, {{19.5, 156, 312, 312}, 1555}},
    {{"A100", "80GB", "PCIE"}, 108, {{19.5, 156, 312, 312}, 1935}},
    {{"A100", "80GB"}, 108, {{19.5, 156, 312, 312}, 2039}},
    {{"A100"}, 108, {{19.5, 156, 312, 312}}},
    {{"A10G"}, 80, {{35, 35, 70, 70}, 600}},
    {{"L4"}, 58, {{30.3, 60, 121, 121, 242}, 300}},
    {{"L40S"}, 142, {{91.6, 183, 362, 362, 733}, 864}},
    {{"H100", "PCIE"}, 114, {{51, 378, 756, 756, 1513}, 2000}},
    {{"H100", "NVL"}, 132, {{60, 418, 835, 835, 1671}, 3900}},
    {{"H100", "HBM3"}, 132, {{67, 495, 989, 989, 1979}, 3350}},
    {{"H200", "NVL"}, 132, {{}, 4800}},
    {{"H200"}, 132, {{67, 495, 989, 989, 1979}, 4800}},
    {{"H20", "3E"}, 78, {{44, 74, 148, 148, 296}}},
    {{"H20"}, 78, {{44, 74, 148, 148, 296}, 4000}},
    {{"B200"}, 148, {{75, 1125, 2250, 2250, 4500, 9000}, 7672}},
    {{"B300"}, 148, {{75, 1125, 2250, 2250, 4500, 13500}, 7700}},
    {{"GB200"}, 152, {{80, 1250, 2500, 2500, 5000, 10000}, 8000}},
    {{"GB300"}, 152, {{80, 1250, 2500, 2500, 5000, 15000}, 8000}},
    {{"RTX", "3090"}, 82, {{35.6, 35.6, 71, 71}, 936}},
    {{"RTX", "4090"}, 128, {{82.6, 82.6, 165, 165, 330}, 1008}},
    {{"RTX", "5090"}, 170, {{104.8, 104.8, 209.5, 209.5, 419}, 1792}},
});

}  // namespace

GpuPeaks peaksOf(std::string_view name, int smCount) {
  std::string spaced = " ";
  for (const char c : name) spaced += c == '-' ? ' ' : c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  spaced += ' ';
  const auto has = [&](std::string_view word) {
    return word.empty() || spaced.find(" " + std::string(word) + " ") != std::string::npos;
  };
  const auto model = std::ranges::find_if(kPeaksOfModels,
                                          [&](const PeaksOfModel& one) { return std::ranges::all_of(one.words, has); });
  if (model == kPeaksOfModels.end()) return {};
  if (!has("MIG"))
    return smCount == model->smCount || (smCount == 0 && !has("LAPTOP") && !has("TI") && !has("D")) ? model->peaks
                                                                                                    : GpuPeaks();
  GpuPeaks slice{model->peaks.teraflops};
  for (double& peak : slice.teraflops)
    peak *= static_cast<double>(std::clamp(smCount, 0, model->smCount)) / model->smCount;
  return slice;
}

}  // namespace warpline
