#include "timeline/model/totals_counter.h"

namespace warpline {

TotalsCounter::TotalsCounter(const Trace& trace)
    : trace_(&trace),
      rows_(trace.rows()),
      kinds_(trace.nameKinds()),
      hasKernels_(rows_.size()),
      busyUntil_(trace.gpus().size(), kAllTime.start) {}

void TotalsCounter::count(RowId stream, const Event& work) {
  const EventKind kind = kinds_[indexOf(work.name)];
  if (kind == EventKind::Copy) {
    ++totals_.copies;
    totals_.copyBytes =
        addSaturating({totals_.copyBytes}, {std::max<std::int64_t>(trace_->transferOf(work).bytes, 0)}).ns;
  }
  if (kind != EventKind::Kernel) return;
  ++totals_.kernels;
  totals_.kernelTime = addSaturating(totals_.kernelTime, work.duration);
  if (trace_->callOf(work.id) != EventId::None) ++totals_.linkedKernels;
  if (hasKernels_[indexOf(stream)]) return;
  const RowId context = rows_[indexOf(stream)].parent;
  ++totals_.streamsWithKernels;
  if (!hasKernels_[indexOf(context)]) ++totals_.contextsWithKernels;
  hasKernels_[indexOf(stream)] = hasKernels_[indexOf(context)] = true;
}

void TotalsCounter::cover(RowId stream, TimeRange kernel) {
  Time& until = busyUntil_[indexOf(rows_[indexOf(stream)].gpu)];
  if (kernel.end <= until) return;
  totals_.kernelBusy += kernel.end - std::max(kernel.start, until);
  until = kernel.end;
}

Totals& operator+=(Totals& sum, const Totals& part) {
  sum.kernels += part.kernels;
  sum.kernelTime = addSaturating(sum.kernelTime, part.kernelTime);
  sum.kernelBusy += part.kernelBusy;
  sum.linkedKernels += part.linkedKernels;
  sum.contextsWithKernels += part.contextsWithKernels;
  sum.streamsWithKernels += part.streamsWithKernels;
  sum.copies += part.copies;
  sum.copyBytes = addSaturating({sum.copyBytes}, {part.copyBytes}).ns;
  return sum;
}

}  // namespace warpline
