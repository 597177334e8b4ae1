#pragma once

#include <map>
#include <string>
#include <vector>

#include "timeline/table/report_request.h"
#include "views/theme/theme.h"

namespace warpline {

enum class ColorBy : std::uint8_t { Name, Stream, Occupancy };

struct ColorScheme {
  ThemeId theme = ThemeId::Dark;
  ColorBy by = ColorBy::Name;
  /// A few colors that stay apart with any kind of color blindness, in place of the whole circle of hues.
  bool isColorBlindSafe = false;
};

/// The color of every event. A fixed hash of its short name picks a kernel's, so it is the same in every run and
/// format; but among the dozen heaviest, one that would look like a heavier one takes its hash's next candidate.
/// All else is muted, so that kernels stand out. For the window's thread only: colors are worked out on first use.
class EventColors {
 public:
  struct LegendEntry {
    std::string label;
    QRgb color;
  };

  EventColors(ReportRequest request, ColorScheme scheme);

  [[nodiscard]] const ColorScheme& scheme() const { return scheme_; }
  [[nodiscard]] QRgb ofName(TraceId trace, NameId name) const {
    const QRgb known = byName_[indexOf(trace)][indexOf(name)];
    return known != 0 ? known : makeNameColor(trace, name);
  }
  [[nodiscard]] QRgb ofName(EventRef event) const { return ofName(event.trace, request_.traces->event(event).name); }
  /// Follows ColorBy.
  [[nodiscard]] QRgb ofEvent(EventRef event) const;
  /// The same for a name: a kernel's median launch stands for it.
  [[nodiscard]] QRgb ofTypical(TraceId trace, NameId name) const;
  /// From dark at 0 to bright at 100.
  [[nodiscard]] static QRgb ofOccupancy(double percent);
  [[nodiscard]] std::vector<LegendEntry> legend() const;

 private:
  QRgb makeNameColor(TraceId trace, NameId name) const;
  [[nodiscard]] QRgb candidate(std::string_view key, int attempt) const;
  /// Gives the heaviest of `weights` colors that are far apart, and returns those in order.
  [[nodiscard]] std::vector<LegendEntry> spreadApart(const std::map<std::string, Duration>& weights) const;
  [[nodiscard]] QRgb colorAmong(const std::vector<LegendEntry>& heaviest, std::string_view key) const;

  ReportRequest request_;
  ColorScheme scheme_;
  std::vector<LegendEntry> heaviestKernels_;
  std::vector<LegendEntry> heaviestStreams_;
  /// For each trace, by name; and by row or by launch, as ColorBy needs. 0 until worked out.
  mutable std::vector<std::vector<QRgb>> byName_;
  mutable std::vector<std::vector<QRgb>> byScheme_;
};

/// Whether dark text reads better than light text on this color.
[[nodiscard]] inline bool takesDarkText(QRgb color) { return qGray(color) > 125; }

}  // namespace warpline
