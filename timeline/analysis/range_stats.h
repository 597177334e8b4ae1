#pragma once

#include <map>
#include <vector>

#include "timeline/analysis/question.h"
#include "timeline/analysis/table.h"

namespace warpline {

/// One row for each name of a range, heaviest first, with the kernels launched in it. Where ranges of one name nest, a
/// kernel counts once.
[[nodiscard]] TablePtr rangeTable(const Question& question, const Job& job);
/// The same, with one row for each path of nested names.
[[nodiscard]] TablePtr rangeTree(const Question& question, const Job& job);

/// A range on a GPU's rows: from the start of the first work that was launched in it to the end of the last.
struct ProjectedRange {
  EventId range = EventId::None;
  TimeRange span;
};

/// For each context, the ranges that launched work on it; a range comes before those nested in it.
[[nodiscard]] std::map<RowId, std::vector<ProjectedRange>> projectRanges(const Trace& trace, const Job& job);

}  // namespace warpline
