#pragma once

#include <QString>

#include "timeline/analysis/comparison/run_alignment.h"

namespace warpline {

// The actions that compare with another run, and those that export. None of them blocks.

class MainWindow;

void askToCompare(MainWindow& window);
void alignRuns(MainWindow& window, AlignAt where);
/// Warm-ups differ in length, so two runs that have steps meet there.
[[nodiscard]] std::shared_ptr<const TraceSet> alignedForReading(const std::shared_ptr<const TraceSet>& runs,
                                                                const Job& job);

/// The type of file that the user chooses decides what is written: the scope, the timeline or the table in view.
void askToExport(MainWindow& window);
/// The scope as one trace file, with the bookmarks and the view.
void askToShare(MainWindow& window);

}  // namespace warpline
