#include "timeline/analysis/gaps/idle_picture.h"

namespace warpline {

IdlePicture::IdlePicture(const Trace& trace, RowId gpu, TimeRange window, int level, const Job& job)
    : window_{bucketStart(window.start, level), bucketStart(window.end, level) + bucketLength(level)},
      level_(level),
      before_(static_cast<std::size_t>(window_.length().ns >> level) + 1) {
  GapExplainer explainer(trace);
  const auto paint = [&](const Gap& gap) {
    for (const IdlePiece& piece : explainer.explain(gap, gap.span.clippedTo(window_))) {
      for (Time at = piece.span.start; at < piece.span.end;) {
        const Time end = std::min(bucketStart(at, level) + bucketLength(level), piece.span.end);
        before_[static_cast<std::size_t>((at - window_.start).ns >> level) + 1][piece.cause] += end - at;
        at = end;
      }
    }
  };
  GpuWork(trace, gpu).sweep(window_, job, paint, [](const Event& /*work*/) {});
  for (std::size_t i = 1; i < before_.size(); ++i) before_[i] += before_[i - 1];
}

IdlePicture::Shares IdlePicture::sharesOf(TimeRange range) const {
  Shares shares{};
  const TimeRange known = range.clippedTo(window_);
  if (known.empty()) return shares;
  const auto locate = [&](Time time) {
    const std::int64_t offset = (time - window_.start).ns;
    const std::size_t bucket = std::min(static_cast<std::size_t>(offset >> level_), before_.size() - 2);
    return std::pair(bucket, static_cast<double>(offset - (static_cast<std::int64_t>(bucket) << level_)) /
                                 bucketLength(level_).real());
  };
  const auto [first, intoFirst] = locate(known.start);
  const auto [last, intoLast] = locate(known.end);
  const double scale = 1 / range.length().real();
  for (std::size_t cause = 0; cause < shares.size(); ++cause) {
    const auto between = [&](std::size_t from, std::size_t to) {
      return (before_[to].times[cause] - before_[from].times[cause]).real();
    };
    shares[cause] = static_cast<float>(
        (between(first, last) + intoLast * between(last, last + 1) - intoFirst * between(first, first + 1)) * scale);
  }
  return shares;
}

}  // namespace warpline
