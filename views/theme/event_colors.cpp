#include "views/theme/event_colors.h"

#include <algorithm>
#include <array>

#include "timeline/base/units.h"
#include "timeline/names/call_kind.h"
#include "timeline/table/launch_fit.h"
#include "views/theme/oklch.h"

namespace warpline {
namespace {

constexpr std::size_t kHeaviestCount = 12;
constexpr int kCandidates = 64;
constexpr double kAlikeDistance = 0.085;

/// Seven of Okabe and Ito's colors for color-blind readers, and a pale one.
constexpr auto kSafeColors = std::to_array<QRgb>(
    {0xFFE69F00, 0xFF56B4E9, 0xFF009E73, 0xFFF0E442, 0xFF0072B2, 0xFFD55E00, 0xFFCC79A7, 0xFFCFE3F5});

/// FNV-1a with a final mix. It must never change, or every kernel would change its color.
std::uint64_t stableHash(std::string_view text, int attempt) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001B3;
  hash += static_cast<std::uint64_t>(attempt) * 0x9E3779B97F4A7C15;
  hash = (hash ^ hash >> 30) * 0xBF58476D1CE4E5B9;
  hash = (hash ^ hash >> 27) * 0x94D049BB133111EB;
  return hash ^ hash >> 31;
}

struct Muted {
  double darkLightness;
  double lightLightness;
  double chroma;
  /// Negative where the name's hash picks it.
  double hue;
};

Muted mutedCall(CallKind kind) {
  switch (kind) {
    case CallKind::Synchronization:
      return {0.68, 0.82, 0.085, 75};
    case CallKind::Allocation:
    case CallKind::Loading:
      return {0.65, 0.81, 0.055, 315};
    case CallKind::Other:
      return {0.47, 0.86, 0.025, 260};
    default:
      return {0.66, 0.79, 0.05, 260};
  }
}

Muted mutedOf(EventKind kind, NameTraits traits) {
  switch (kind) {
    case EventKind::Call:
      return mutedCall(traits.call);
    case EventKind::Copy:
    case EventKind::Fill:
      return {0.48, 0.76, 0.028, kind == EventKind::Copy ? 262.0 : 200.0};
    case EventKind::Graph:
      return {0.66, 0.78, 0.06, -1};
    case EventKind::Wait:
      return {0.42, 0.88, 0.045, 75};
    case EventKind::Fault:
    case EventKind::Overhead:
      return {0.45, 0.85, 0.055, 25};
    case EventKind::Mark:
      return {0.80, 0.50, 0.05, -1};
    case EventKind::Running:
      return {0.62, 0.68, 0.09, 155};
    case EventKind::OsCall:
      return {0.33, 0.91, 0.012, 260};
    default:
      return {0.40, 0.87, 0.036, -1};
  }
}

std::string streamKey(const Trace& trace, RowId stream) { return "Stream " + std::to_string(trace.row(stream).number); }

}  // namespace

EventColors::EventColors(ReportRequest request, ColorScheme scheme) : request_(std::move(request)), scheme_(scheme) {
  std::map<std::string, Duration> kernels;
  std::map<std::string, Duration> streams;
  for (const TraceId id : request_.traces->ids()) {
    const Trace& trace = (*request_.traces)[id];
    byName_.emplace_back(trace.nameCount());
    byScheme_.emplace_back(scheme.by == ColorBy::Stream ? trace.rows().size() : trace.launches().size());
    for (const KernelRecord& kernel : trace.kernels())
      kernels[std::string(trace.shortName(kernel.name))] += kernel.durations.total;
    for (std::size_t i = 0; i < trace.rows().size() && scheme.by == ColorBy::Stream; ++i) {
      const Row& row = trace.rows()[i];
      if (row.kind == RowKind::Stream && row.kernels > 0) streams[streamKey(trace, idAt<RowId>(i))] += row.kernelTime;
    }
  }
  heaviestKernels_ = spreadApart(kernels);
  heaviestStreams_ = spreadApart(streams);
}

QRgb EventColors::candidate(std::string_view key, int attempt) const {
  const std::uint64_t hash = stableHash(key, attempt);
  if (scheme_.isColorBlindSafe) return kSafeColors.at(hash % kSafeColors.size());
  constexpr std::array kLightnesses{0.68, 0.755, 0.83};
  return toRgb({kLightnesses.at((hash >> 32) % kLightnesses.size()), 0.135, static_cast<double>(hash % 360)});
}

std::vector<EventColors::LegendEntry> EventColors::spreadApart(const std::map<std::string, Duration>& weights) const {
  std::vector<std::pair<std::string, Duration>> ranked(weights.begin(), weights.end());
  std::ranges::stable_sort(ranked, std::greater<>(), &std::pair<std::string, Duration>::second);
  ranked.resize(std::min(ranked.size(), kHeaviestCount));
  std::vector<LegendEntry> taken;
  for (const auto& [key, weight] : ranked) {
    QRgb best = 0;
    double bestDistance = -1;
    for (int attempt = 0; attempt < kCandidates && bestDistance < kAlikeDistance; ++attempt) {
      const QRgb color = candidate(key, attempt);
      double distance = 1;
      for (const LegendEntry& heavier : taken) distance = std::min(distance, colorDistance(color, heavier.color));
      if (distance > bestDistance) best = color;
      bestDistance = std::max(bestDistance, distance);
    }
    taken.push_back({key, best});
  }
  return taken;
}

QRgb EventColors::colorAmong(const std::vector<LegendEntry>& heaviest, std::string_view key) const {
  const auto found = std::ranges::find(heaviest, key, &LegendEntry::label);
  return found == heaviest.end() ? candidate(key, 0) : found->color;
}

QRgb EventColors::makeNameColor(TraceId trace, NameId name) const {
  const Trace& source = (*request_.traces)[trace];
  const std::string_view text = source.shortName(name);
  QRgb& color = byName_[indexOf(trace)][indexOf(name)];
  if (source.kindOf(name) == EventKind::Kernel) return color = colorAmong(heaviestKernels_, text);
  const Muted muted = mutedOf(source.kindOf(name), source.traitsOf(name));
  // "ProfilerStep#7" and "aten::add, op_id = 93" keep one color however they are numbered.
  const auto hashedHue = static_cast<double>(stableHash(text.substr(0, text.find_first_of("#,")), 0) % 360);
  return color = toRgb({scheme_.theme == ThemeId::Dark ? muted.darkLightness : muted.lightLightness, muted.chroma,
                        muted.hue < 0 ? hashedHue : muted.hue});
}

QRgb EventColors::ofEvent(EventRef event) const {
  const Trace& trace = (*request_.traces)[event.trace];
  const Event stored = trace.event(event.event);
  if (scheme_.by == ColorBy::Name || trace.kindOf(stored.name) != EventKind::Kernel)
    return ofName(event.trace, stored.name);
  const RowId stream = scheme_.by == ColorBy::Stream ? trace.rowOf(event.event) : RowId::None;
  QRgb& color = byScheme_[indexOf(event.trace)][stream != RowId::None ? indexOf(stream) : stored.detail];
  if (color != 0) return color;
  if (stream != RowId::None) return color = colorAmong(heaviestStreams_, streamKey(trace, stream));
  const std::optional<LaunchFit> fit = fitOf(trace, trace.launchOf(stored), request_.assumedGpu);
  return color = fit ? ofOccupancy(fit->occupancy.percent) : themeOf(scheme_.theme).dimText;
}

QRgb EventColors::ofTypical(TraceId trace, NameId name) const {
  const KernelRecord* kernel = scheme_.by == ColorBy::Name ? nullptr : (*request_.traces)[trace].findKernel(name);
  return kernel == nullptr ? ofName(trace, name) : ofEvent({trace, kernel->medianEvent});
}

QRgb EventColors::ofOccupancy(double percent) {
  // Lightness rises all the way, so the scale reads without telling hues apart.
  const double share = std::clamp(percent / 100, 0.0, 1.0);
  return toRgb({0.48 + 0.39 * share, 0.14, 305 - 200 * share});
}

std::vector<EventColors::LegendEntry> EventColors::legend() const {
  if (scheme_.by != ColorBy::Occupancy) return scheme_.by == ColorBy::Name ? heaviestKernels_ : heaviestStreams_;
  std::vector<LegendEntry> entries;
  for (const double percent : {12.5, 25.0, 50.0, 75.0, 100.0})
    entries.push_back({formatPercent(percent), ofOccupancy(percent)});
  entries.push_back({"unknown", themeOf(scheme_.theme).dimText});
  return entries;
}

}  // namespace warpline
