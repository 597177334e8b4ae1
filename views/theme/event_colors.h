#pragma once

#include <atomic>
#include <map>
#include <string>
#include <vector>

#include "timeline/table/field_sources.h"
#include "timeline/table/report_request.h"
#include "views/theme/color_scales.h"
#include "views/theme/theme.h"

namespace warpline {

struct ColorScheme {
  ThemeId theme = ThemeId::Dark;
  /// The key of the field that gives kernels their colors; empty for their names.
  std::string by;
  /// A few colors that stay apart with any kind of color blindness, in place of the whole circle of hues.
  bool isColorBlindSafe = false;
  /// The user's own, by the kernels' short names.
  ChosenColors chosen;
};

/// By the kernels' short names.
using KernelTimes = std::map<std::string, Duration>;

/// The color of every event. A fixed hash of its short name picks a kernel's, so it is the same in every run and
/// format; but among the dozen heaviest, one that would look like a heavier one takes its hash's next candidate.
/// All else is muted, so that kernels stand out. Colors are worked out on first use, and only those that go by name may
/// be asked for by several threads at once.
class EventColors {
 public:
  /// The kernels of `typical`, which has their times in a few steps, count as heavier than any that only the warm-up
  /// has. Until a worker has found which ranges own the launches, kernels go by name in place of range.
  EventColors(ReportRequest request, ColorScheme scheme, const KernelTimes& typical = {},
              bool hasRangeOwnership = true);

  [[nodiscard]] const ColorScheme& scheme() const { return scheme_; }
  [[nodiscard]] QRgb ofName(TraceId trace, NameId name) const {
    const QRgb known = std::atomic_ref(byName_[indexOf(trace)][indexOf(name)]).load(std::memory_order_relaxed);
    return known != 0 ? known : keepNameColor(trace, name);
  }
  [[nodiscard]] QRgb ofName(EventRef event) const { return ofName(event.trace, request_.traces->event(event).name); }
  /// Null where kernels go by name, as they also do if these traces lack the scheme's field.
  [[nodiscard]] const EventField* field() const { return byField_ ? &byField_->field() : nullptr; }
  /// Follows the scheme.
  [[nodiscard]] QRgb ofEvent(EventRef event) const;
  /// The same for a name: a kernel's median launch stands for it.
  [[nodiscard]] QRgb ofTypical(TraceId trace, NameId name) const;
  [[nodiscard]] const std::vector<LegendEntry>& legend() const { return byField_ ? fieldLegend_ : heaviestKernels_; }

 private:
  [[nodiscard]] QRgb makeNameColor(TraceId trace, NameId name) const;
  QRgb keepNameColor(TraceId trace, NameId name) const;

  ReportRequest request_;
  ColorScheme scheme_;
  std::vector<LegendEntry> heaviestKernels_;
  std::vector<LegendEntry> fieldLegend_;
  /// For each trace, by name. 0 until worked out.
  mutable std::vector<std::vector<QRgb>> byName_;
  mutable std::optional<FieldMemo<QRgb>> byField_;
};

/// Whether dark text reads better than light text on this color.
[[nodiscard]] inline bool takesDarkText(QRgb color) { return qGray(color) > 125; }

}  // namespace warpline
