#pragma once

#include "timeline/analysis/search/search_terms.h"
#include "timeline/query/matches.h"
#include "timeline/table/report_request.h"

namespace warpline {

/// The events of the whole traces that meet `terms`. Each name and each launch configuration is judged once.
[[nodiscard]] Matches search(const ReportRequest& request, const SearchTerms& terms, const Job& job);

/// The events that are like one example.
struct SimilarEvents {
  /// They have its name.
  EventRef example;
  /// They are kernels with its configuration, or transfers between its kinds of memory.
  bool sameConfiguration = false;
  Duration shortest;
  Duration longest{kAllTime.end.ns};

  friend bool operator==(const SimilarEvents&, const SimilarEvents&) = default;
};

[[nodiscard]] Matches findSimilar(const TraceSet& traces, const SimilarEvents& similar, const Job& job);

}  // namespace warpline
