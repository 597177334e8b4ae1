#include "app/files/bookmarks_in_scope.h"

#include <algorithm>

namespace warpline {
namespace {

bool touches(TimeRange mark, TimeRange stretch) {
  return mark.empty() ? stretch.contains(mark.start) : !mark.clippedTo(stretch).empty();
}

/// On the shared clock, in no order.
std::vector<TimeRange> stretchesOfScope(const ReportRequest& request, const Job& job) {
  // A report on a comparison shows both runs, whichever the tables are about.
  Scope scope = request.scope;
  scope.side.reset();
  const bool isOfRanges = scope.range || scope.rangeName;
  std::vector<TimeRange> stretches;
  for (const ScopedEvents& events : resolveScope(*request.traces, scope, job)) {
    if (!events.hasMask()) return {scope.time};
    std::vector<TimeRange> own;
    if (isOfRanges) own = events.windows();
    events.forEach(RowKind::Stream, job, [&](RowId /*row*/, const Event& work) {
      // What lies between the work of two ranges belongs to other ranges, but a gap on a row belongs to that row.
      if (isOfRanges || own.empty()) {
        own.push_back(work.span());
      } else {
        own.back() = own.back().joinedWith(work.span());
      }
    });
    for (const TimeRange stretch : own) stretches.push_back(request.traces->clock(events.id()).toShared(stretch));
  }
  return stretches;
}

}  // namespace

std::vector<Bookmark> bookmarksInScope(const ReportRequest& request, std::vector<Bookmark> bookmarks, const Job& job) {
  if (bookmarks.empty()) return bookmarks;
  const std::vector<TimeRange> stretches = stretchesOfScope(request, job);
  std::erase_if(bookmarks, [&](const Bookmark& bookmark) {
    return std::ranges::none_of(stretches, [&](TimeRange stretch) { return touches(bookmark.span, stretch); });
  });
  return bookmarks;
}

}  // namespace warpline
