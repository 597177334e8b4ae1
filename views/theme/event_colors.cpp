#include "views/theme/event_colors.h"

#include <algorithm>
#include <array>

#include "timeline/names/call_kind.h"
#include "timeline/names/thread_activity.h"
#include "timeline/table/field_catalog.h"
#include "timeline/table/report.h"
#include "views/theme/oklch.h"

namespace warpline {
namespace {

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
      return {0.56, 0.82, 0.075, 75};
    case CallKind::Allocation:
    case CallKind::Loading:
      return {0.54, 0.81, 0.055, 315};
    case CallKind::Other:
      return {0.47, 0.86, 0.025, 260};
    default:
      return {0.55, 0.81, 0.045, 260};
  }
}

/// `direction` is a copy's short name.
Muted mutedCopy(std::string_view direction) {
  if (direction.ends_with("HtoD") || direction.ends_with("HtoA")) return {0.56, 0.80, 0.07, 175};
  if (direction.ends_with("DtoH") || direction.ends_with("AtoH")) return {0.56, 0.80, 0.08, 40};
  return {0.52, 0.76, 0.035, 262};
}

Muted mutedOf(EventKind kind, NameTraits traits, std::string_view name) {
  switch (kind) {
    case EventKind::Call:
      return mutedCall(traits.call);
    case EventKind::Copy:
      return mutedCopy(name);
    case EventKind::Fill:
      return {0.50, 0.72, 0.01, 200};
    case EventKind::Graph:
      return {0.66, 0.78, 0.06, -1};
    case EventKind::Wait:
      return {0.48, 0.87, 0.05, 75};
    case EventKind::Fault:
    case EventKind::Overhead:
      return {0.45, 0.85, 0.055, 25};
    case EventKind::Mark:
      return {0.80, 0.50, 0.05, -1};
    case EventKind::Running:
      return {0.62, 0.68, 0.09, 155};
    case EventKind::SampledFrame:
      if (activityOfFrame(name) == ThreadActivity::Running) return {0.42, 0.91, 0.05, -1};
      [[fallthrough]];
    case EventKind::OsCall:
      return {0.42, 0.89, 0.012, 260};
    default:
      return {0.42, 0.91, 0.05, -1};
  }
}

}  // namespace

EventColors::EventColors(ReportRequest request, ColorScheme scheme, const KernelTimes& typical, bool hasRangeOwnership)
    : request_(std::move(request)), scheme_(std::move(scheme)) {
  KernelTimes kernels;
  for (const TraceId id : request_.traces->ids()) {
    const Trace& trace = (*request_.traces)[id];
    byName_.emplace_back(trace.nameCount());
    for (const KernelRecord& kernel : trace.kernels())
      kernels[std::string(trace.shortName(kernel.name))] += kernel.durations.total;
  }
  Duration most;
  for (const auto& entry : kernels) most = std::max(most, entry.second);
  for (const auto& [name, time] : typical) kernels[name] = addSaturating(most, time);
  heaviestKernels_ = spreadApart(kernels, scheme_.isColorBlindSafe, scheme_.chosen);
  const EventField* field = scheme_.by.empty() ? nullptr : FieldCatalog::of(*request_.traces).find(scheme_.by);
  if (field == nullptr || !field->kinds.contains(EventKind::Kernel)) return;
  if (field->info.key == "range" && !(hasRangeOwnership && hasEventsOn<RowKind::Ranges>(*request_.traces))) return;
  ColorScale scale =
      scaleFor(field->info, sampleKernels(request_, *field), themeOf(scheme_.theme).dimText, scheme_.isColorBlindSafe);
  fieldLegend_ = std::move(scale.legend);
  byField_.emplace(request_, *field, std::move(scale.colorOf));
}

QRgb EventColors::keepNameColor(TraceId trace, NameId name) const {
  const QRgb color = makeNameColor(trace, name);
  std::atomic_ref(byName_[indexOf(trace)][indexOf(name)]).store(color, std::memory_order_relaxed);
  return color;
}

QRgb EventColors::makeNameColor(TraceId trace, NameId name) const {
  const Trace& source = (*request_.traces)[trace];
  const std::string_view text = source.shortName(name);
  if (const auto own = scheme_.chosen.find(text); own != scheme_.chosen.end() && hasLaunch(source.kindOf(name)))
    return own->second;
  if (hasLaunch(source.kindOf(name))) {
    const QRgb own = colorAmong(heaviestKernels_, text, scheme_.isColorBlindSafe);
    // A measured launch is paler, since its length is not the kernel's.
    return source.kindOf(name) == EventKind::Kernel ? own : mix(own, themeOf(scheme_.theme).canvas, 0.55);
  }
  const Muted muted = mutedOf(source.kindOf(name), source.traitsOf(name), text);
  // "ProfilerStep#7" and "aten::add, op_id = 93" keep one color however they are numbered.
  const auto hashedHue = static_cast<double>(stableHash(text.substr(0, text.find_first_of("#,")), 0) % 360);
  return toRgb({scheme_.theme == ThemeId::Dark ? muted.darkLightness : muted.lightLightness, muted.chroma,
                muted.hue < 0 ? hashedHue : muted.hue});
}

QRgb EventColors::ofEvent(EventRef event) const {
  return byField_ && request_.traces->kindOf(event) == EventKind::Kernel ? (*byField_)(event) : ofName(event);
}

QRgb EventColors::ofTypical(TraceId trace, NameId name) const {
  const KernelRecord* kernel = !byField_ ? nullptr : (*request_.traces)[trace].findKernel(name);
  return kernel == nullptr ? ofName(trace, name) : ofEvent({trace, kernel->medianEvent});
}

}  // namespace warpline
