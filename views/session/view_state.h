#pragma once

#include <optional>
#include <string>
#include <vector>

#include "occupancy/gpu_limits.h"
#include "timeline/store/notes.h"
#include "views/rows/row_layout.h"

namespace warpline {

/// What comes back when a trace is opened again.
struct ViewState {
  std::optional<TimeRange> view;
  RowChoices rows;
  /// They are written into a view that is shared, but are read and kept through timeline/store/notes.h.
  std::vector<Bookmark> bookmarks;
  std::optional<ComputeCapability> assumedGpu;
  /// The stored choices, as JSON, for rows that are not open now, as when only a part of the trace is loaded.
  std::vector<std::string> absentRows;
  /// Only in a view that is saved: the hash of the view that came with the trace, which this one has overruled.
  std::optional<std::uint64_t> seenSharedView;
  std::optional<EventRef> selected;
  std::optional<TimeRange> selectedTime;
};

/// A view that is shared does not say where its owner keeps the files.
enum class FilePaths : std::uint8_t { Written, LeftOut };

/// Rows are written by their names and ids, not by their positions.
[[nodiscard]] std::string toJson(const TraceSet& traces, const ViewState& state, FilePaths paths = FilePaths::Written);

/// A row is found by its id and name, or if the trace has changed, by either; one that is gone is kept as absent.
/// Throws an InputError if the text is damaged, or NewerViewState if a later version wrote it.
[[nodiscard]] ViewState viewStateFromJson(const TraceSet& traces, std::string_view json);

/// The view that came in a shared file, where that file is all that is open. It throws as the above does.
[[nodiscard]] std::optional<ViewState> sharedViewOf(const TraceSet& traces);

class NewerViewState : public std::runtime_error {
 public:
  NewerViewState() : std::runtime_error("written by a newer version") {}
};

}  // namespace warpline
