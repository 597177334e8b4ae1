#pragma once

#include <string>
#include <vector>

#include "timeline/model/trace_set.h"
#include "timeline/platform/file.h"

// A bookmark belongs to one trace, and is filed under that trace's TraceFacts::contentId in the trace's own times. So
// it follows a file that is moved or packed, stays in place when other ranks are opened beside it, and never turns up
// on another run of the same name.

namespace warpline {

/// A stretch of the shared clock, with the user's note.
struct Bookmark {
  TimeRange span;
  std::string note;
  TraceId trace{};

  friend bool operator==(const Bookmark&, const Bookmark&) = default;
};

struct Notes {
  std::vector<Bookmark> bookmarks;
  /// A sentence for each file of notes that could not be read.
  std::vector<std::string> problems;
};

/// The user's own bookmarks on these traces, and those that came in shared files unless the user has removed them. It
/// first takes over the bookmarks that Warpline 0.1 filed under the traces' paths.
[[nodiscard]] Notes loadNotes(const TraceSet& traces);

/// Only the bookmarks that came in shared files. It does not look into the user's folders.
[[nodiscard]] Notes sharedNotesOf(const TraceSet& traces);

/// Stores the difference between two lists, so that what another window has added meanwhile is kept. Throws a
/// std::runtime_error.
void saveNoteChanges(const TraceSet& traces, const std::vector<Bookmark>& before, const std::vector<Bookmark>& after);

/// The same bookmarks after their traces have been placed on other clocks.
[[nodiscard]] std::vector<Bookmark> movedToClocks(std::vector<Bookmark> bookmarks, const TraceSet& from,
                                                  const TraceSet& to);

/// It may not exist.
[[nodiscard]] Path notesFileOf(const Trace& trace);

}  // namespace warpline
