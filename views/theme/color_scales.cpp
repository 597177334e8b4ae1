#include "views/theme/color_scales.h"

#include <algorithm>
#include <array>

#include "timeline/base/units.h"
#include "views/theme/oklch.h"

namespace warpline {
namespace {

constexpr std::size_t kHeaviestCount = 12;
constexpr int kCandidates = 64;
constexpr double kAlikeDistance = 0.085;
constexpr std::size_t kLeadingCount = 6;
constexpr double kLeadingDistance = 0.16;

/// Seven of Okabe and Ito's colors for color-blind readers, and a pale one.
constexpr auto kSafeColors = std::to_array<QRgb>(
    {0xFFE69F00, 0xFF56B4E9, 0xFF009E73, 0xFFF0E442, 0xFF0072B2, 0xFFD55E00, 0xFFCC79A7, 0xFFCFE3F5});

QRgb candidate(std::string_view key, int attempt, bool isColorBlindSafe) {
  const std::uint64_t hash = stableHash(key, attempt);
  if (isColorBlindSafe) return kSafeColors.at(hash % kSafeColors.size());
  constexpr std::array kLightnesses{0.68, 0.755, 0.83};
  return toRgb({kLightnesses.at((hash >> 32) % kLightnesses.size()), 0.135, static_cast<double>(hash % 360)});
}

ColorScale categoricalScale(const ColumnInfo& field, const std::vector<WeightedValue>& sample, bool isColorBlindSafe) {
  const auto labelOf = [field](const Value& value) {
    return (field.type == ColumnType::Id ? std::string(field.title) + " " : "") + displayText(value, field.type);
  };
  std::map<std::string, Duration> weights;
  for (const WeightedValue& one : sample) weights[labelOf(one.value)] += one.weight;
  const std::vector<LegendEntry> heaviest = spreadApart(weights, isColorBlindSafe);
  return {[=](const Value& value) { return colorAmong(heaviest, labelOf(value), isColorBlindSafe); }, heaviest};
}

ColorScale percentScale() {
  ColorScale scale{[](const Value& value) { return colorOfPercent(numberOf(value).value_or(0)); }};
  for (const double percent : {12.5, 25.0, 50.0, 75.0, 100.0})
    scale.legend.push_back({formatPercent(percent), colorOfPercent(percent)});
  return scale;
}

ColorScale rankScale(const ColumnInfo& field, const std::vector<WeightedValue>& sample) {
  constexpr std::size_t kMostInLegend = 7;
  std::vector<Value> values;
  std::ranges::transform(sample, std::back_inserter(values), &WeightedValue::value);
  std::ranges::sort(values, {}, numberOf);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  ColorScale scale{[values](const Value& value) {
    const auto rank = std::ranges::lower_bound(values, numberOf(value), {}, numberOf) - values.begin();
    return colorOfPercent(values.size() < 2 ? 100
                                            : 100 * static_cast<double>(rank) / static_cast<double>(values.size() - 1));
  }};
  const std::size_t shown = std::min(values.size(), kMostInLegend);
  for (std::size_t i = 0; i < shown; ++i) {
    const Value& value = values[i * (values.size() - 1) / std::max<std::size_t>(shown - 1, 1)];
    scale.legend.push_back({displayText(value, field.type), scale.colorOf(value)});
  }
  return scale;
}

}  // namespace

/// FNV-1a with a final mix. It must never change, or every kernel would change its color.
std::uint64_t stableHash(std::string_view text, int attempt) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001B3;
  hash += static_cast<std::uint64_t>(attempt) * 0x9E3779B97F4A7C15;
  hash = (hash ^ hash >> 30) * 0xBF58476D1CE4E5B9;
  hash = (hash ^ hash >> 27) * 0x94D049BB133111EB;
  return hash ^ hash >> 31;
}

std::vector<LegendEntry> spreadApart(const std::map<std::string, Duration>& weights, bool isColorBlindSafe,
                                     const ChosenColors& chosen) {
  std::vector<std::pair<std::string, Duration>> ranked(weights.begin(), weights.end());
  std::ranges::stable_sort(ranked, std::greater<>(), &std::pair<std::string, Duration>::second);
  ranked.resize(std::min(ranked.size(), kHeaviestCount));
  std::vector<LegendEntry> taken;
  for (const auto& [key, weight] : ranked) {
    const auto own = chosen.find(key);
    QRgb best = own == chosen.end() ? 0 : own->second;
    // The first few fill most of the screen, and there is room to keep them further apart.
    const double enough = taken.size() < kLeadingCount ? kLeadingDistance : kAlikeDistance;
    double bestDistance = own == chosen.end() ? -1 : enough;
    for (int attempt = 0; attempt < kCandidates && bestDistance < enough; ++attempt) {
      const QRgb color = candidate(key, attempt, isColorBlindSafe);
      double distance = 1;
      for (const LegendEntry& heavier : taken) distance = std::min(distance, colorDistance(color, heavier.color));
      if (distance > bestDistance) best = color;
      bestDistance = std::max(bestDistance, distance);
    }
    taken.push_back({key, best});
  }
  return taken;
}

QRgb colorAmong(const std::vector<LegendEntry>& heaviest, std::string_view key, bool isColorBlindSafe) {
  const auto found = std::ranges::find(heaviest, key, &LegendEntry::label);
  return found == heaviest.end() ? candidate(key, 0, isColorBlindSafe) : found->color;
}

QRgb colorOfPercent(double percent) {
  // Lightness rises all the way, so the scale reads without telling hues apart.
  const double share = std::clamp(percent / 100, 0.0, 1.0);
  return toRgb({0.57 + 0.30 * share, 0.14, 305 - 200 * share});
}

ColorScale scaleFor(const ColumnInfo& field, const std::vector<WeightedValue>& sample, QRgb unknown,
                    bool isColorBlindSafe) {
  ColorScale scale;
  if (!isNumeric(field.type) || field.type == ColumnType::Id) {
    scale = categoricalScale(field, sample, isColorBlindSafe);
  } else {
    scale = field.type == ColumnType::Percent ? percentScale() : rankScale(field, sample);
  }
  scale.colorOf = [known = std::move(scale.colorOf), unknown](const Value& value) {
    return value == Value() ? unknown : known(value);
  };
  if (field.type != ColumnType::Id) scale.legend.push_back({isNumeric(field.type) ? "unknown" : "none", unknown});
  return scale;
}

}  // namespace warpline
