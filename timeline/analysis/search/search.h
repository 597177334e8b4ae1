#pragma once

#include "timeline/analysis/search/search_terms.h"
#include "timeline/query/matches.h"
#include "timeline/table/report_request.h"

namespace warpline {

/// The events of the whole traces that meet `terms`. Each name, launch, row and attribute is tested once.
[[nodiscard]] Matches search(const ReportRequest& request, const SearchTerms& terms, const Job& job);

/// The events that are like one example.
struct SimilarEvents {
  /// They have its name.
  EventRef example;
  /// They are kernels with its configuration, or transfers between its kinds of memory.
  bool sameConfiguration = false;
  /// In place of its name, they are kernels with its value of the field with this key.
  std::string field;
  Duration shortest;
  Duration longest{kAllTime.end.ns};

  friend bool operator==(const SimilarEvents&, const SimilarEvents&) = default;
};

[[nodiscard]] Matches findSimilar(const ReportRequest& request, const SimilarEvents& similar, const Job& job);

}  // namespace warpline
