#pragma once

#include <QColor>

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "timeline/table/field_sample.h"

namespace warpline {

struct LegendEntry {
  std::string label;
  QRgb color;
};

using ChosenColors = std::map<std::string, QRgb, std::less<>>;

/// A fixed hash, so that a text has the same color in every run.
[[nodiscard]] std::uint64_t stableHash(std::string_view text, int attempt);

/// Gives the dozen heaviest of `weights` colors that are far apart, and returns those in order.
[[nodiscard]] std::vector<LegendEntry> spreadApart(const std::map<std::string, Duration>& weights,
                                                   bool isColorBlindSafe, const ChosenColors& chosen = {});
[[nodiscard]] QRgb colorAmong(const std::vector<LegendEntry>& heaviest, std::string_view key, bool isColorBlindSafe);

/// From dark at 0 to bright at 100.
[[nodiscard]] QRgb colorOfPercent(double percent);

struct ColorScale {
  std::function<QRgb(const Value&)> colorOf;
  std::vector<LegendEntry> legend;
};

/// Ids and texts get colors that are far apart. Quantities run from dark to bright: percentages by their value, and
/// others by their rank among the sample's distinct values, which suits sizes that span many powers of ten.
[[nodiscard]] ColorScale scaleFor(const ColumnInfo& field, const std::vector<WeightedValue>& sample, QRgb unknown,
                                  bool isColorBlindSafe);

}  // namespace warpline
