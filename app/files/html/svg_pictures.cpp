#include "app/files/html/svg_pictures.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "app/files/html/html_page.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

constexpr auto kPathFills = std::to_array<Rgb>(
    {0x6aaef5, 0xe58bb8, 0x66bcc0, 0xe08a80, 0x93a6d6, 0x8fbc84, 0xe0b45e, 0xc792d6, 0xa99cc9, 0xb79a80, kGrayFill});
static_assert(kPathFills.size() == kPathKindKeys.size());

std::string placeOfBox(Box box) {
  return fmt::format(R"(x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}")", box.x, box.y, std::max(box.width, 0.6),
                     box.height);
}

}  // namespace

std::string svgOf(const Drawing& drawing, std::string_view description) {
  constexpr auto kAnchors = std::to_array<std::string_view>({"", R"( text-anchor="middle")", R"( text-anchor="end")"});
  std::string svg = fmt::format("<svg viewBox=\"0 0 {} {}\" role=\"img\" aria-label=\"{}\">\n", Drawing::kWidth,
                                drawing.height, escapedHtml(description));
  for (const Box& band : drawing.bands) svg += fmt::format(R"(<rect class="band" {}/>)", placeOfBox(band));
  for (const Drawing::Bar& bar : drawing.bars) {
    svg += fmt::format(R"(<rect {} fill="#{:06x}">{}</rect>)", placeOfBox(bar.box), bar.fill,
                       bar.tip.empty() ? "" : htmlElement("title", bar.tip));
  }
  for (const Drawing::Caption& caption : drawing.captions) {
    svg += fmt::format(R"(<text x="{:.1f}" y="{:.1f}"{}{}>{}</text>)", caption.x, caption.baseline,
                       kAnchors.at(indexOf(caption.anchor)), caption.isOnBar ? R"( class="on")" : "",
                       escapedHtml(caption.text));
  }
  return svg + "\n</svg>\n";
}

std::string htmlLegend(const std::vector<Drawing::LegendEntry>& entries, std::string_view remark) {
  std::string html = R"(<p class="legend">)";
  for (const Drawing::LegendEntry& entry : entries)
    html += fmt::format(R"(<span><i style="background:#{:06x}"></i>{}</span> )", entry.fill, escapedHtml(entry.text));
  return html + escapedHtml(remark) + "</p>\n";
}

std::string pathPicture(const PathSplit& split) {
  Drawing drawing{.height = 28};
  std::vector<Drawing::LegendEntry> legend;
  double left = 0;
  for (const PathSplit::Part& part : split.parts) {
    const double percent = percentOf(part.time, split.total);
    const std::string label = fmt::format("{} {}", titleOf(part.kind), formatDuration(part.time));
    const std::string whole =
        part.leader.empty() ? label
                            : fmt::format("{}, of which {} {}", label, part.leader, formatDuration(part.leaderTime));
    const double width = percent / 100 * Drawing::kWidth;
    const Rgb fill = kPathFills.at(indexOf(part.kind));
    drawing.addLabeledBar({left, 0, width - 1, 1.0 * drawing.height}, fill,
                          width > 7.0 * static_cast<double>(whole.size()) ? whole : label, whole);
    legend.push_back({fill, fmt::format("{} {}", titleOf(part.kind), formatPercent(percent))});
    left += width;
  }
  return svgOf(drawing, split.title()) + htmlLegend(legend);
}

std::string stepPicture(const Steps& steps) {
  constexpr int kHeight = 90;
  constexpr int kAxis = 70;
  constexpr std::size_t kMostBars = 300;
  const auto length = [](const Step& step) { return step.span.length(); };
  const double usual = std::max(length(steps.typical()).real(), 1.0);
  // A long warm-up would flatten all else.
  const double top = std::clamp(length(std::ranges::max(steps.all, {}, length)).real(), usual, 3 * usual);
  const std::size_t perBar = (steps.all.size() - 1) / kMostBars + 1;
  const double stride = std::min(
      1.0 * (Drawing::kWidth - kAxis) / std::ceil(static_cast<double>(steps.all.size()) / static_cast<double>(perBar)),
      60.0);
  const double level = 8 + kHeight * (1 - usual / top);
  Drawing drawing{.height = kHeight + 8,
                  .captions = {{kAxis - 8, level + 4, formatDuration(usual), Drawing::Anchor::End}}};
  double left = kAxis;
  for (std::size_t first = 0; first < steps.all.size(); first += perBar) {
    const std::span<const Step> some = std::span(steps.all).subspan(first, std::min(perBar, steps.all.size() - first));
    const Step& step = *std::ranges::max_element(some, {}, length);
    const double height = kHeight * std::min(length(step).real() / top, 1.0);
    const Rgb steady = kKernelFills.at(step.kind == StepKind::Outlier ? 1 : 0);
    drawing.bars.push_back({{left, 8 + kHeight - height, stride * 0.85, height},
                            step.kind == StepKind::WarmUp ? kGrayFill : steady,
                            fmt::format("Step {}: {}", &step - steps.all.data() + 1, formatDuration(length(step)))});
    left += stride;
  }
  return svgOf(drawing, "The duration of each step") +
         htmlLegend({{kGrayFill, "Warm-up"}, {kKernelFills[0], "Ordinary"}, {kKernelFills[1], "Outlier"}},
                    "Bars are cut at three times the typical step.");
}

}  // namespace warpline
