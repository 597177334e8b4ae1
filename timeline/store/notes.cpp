#include "timeline/store/notes.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <chrono>
#include <set>

#include "timeline/base/errors.h"
#include "timeline/platform/folders.h"
#include "timeline/store/saved_view.h"

namespace warpline {
namespace {

constexpr int kNotesVersion = 1;
/// Of a file beside a saved view of Warpline 0.1, which says that its bookmarks have been taken over.
constexpr const char* kAdoptedEnding = ".adopted";

bool hasBookmark(const std::vector<Bookmark>& list, const Bookmark& bookmark) {
  return std::ranges::find(list, bookmark) != list.end();
}

void addIfNew(std::vector<Bookmark>& list, const Bookmark& bookmark) {
  if (!hasBookmark(list, bookmark)) list.push_back(bookmark);
}

/// Saved views, shared views and files of notes all list bookmarks in this form.
std::vector<Bookmark> bookmarksFromJson(const nlohmann::json& list) {
  std::vector<Bookmark> bookmarks;
  for (const nlohmann::json& one : list) {
    const TimeRange span{{one.at("start_ns").get<std::int64_t>()}, {one.at("end_ns").get<std::int64_t>()}};
    if (kAllTime.contains(span.start) && kAllTime.contains(span.end) && span.start <= span.end)
      bookmarks.push_back({span, one.at("note").get<std::string>()});
  }
  return bookmarks;
}

nlohmann::json bookmarksToJson(const std::vector<Bookmark>& bookmarks) {
  nlohmann::json list = nlohmann::json::array();
  for (const Bookmark& one : bookmarks)
    list.push_back({{"start_ns", one.span.start.ns}, {"end_ns", one.span.end.ns}, {"note", one.note}});
  return list;
}

/// The notes of one trace. Its bookmarks have the times of the trace's file, and no TraceId.
class NotesFile {
 public:
  /// Throws a std::runtime_error if the file is there and cannot be used. One that is damaged is set aside first.
  NotesFile(const TraceSet& traces, TraceId id) : traces_(traces), id_(id), path_(notesFileOf(traces[id])) {
    std::error_code ignored;
    if (!std::filesystem::exists(path_, ignored)) return;
    const std::string subject = "The saved bookmarks in " + path_.string();
    try {
      const nlohmann::json json = nlohmann::json::parse(readWholeFile(path_));
      if (json.at("version").get<int>() > kNotesVersion)
        throw InputError(subject + " are from a newer Warpline. They are left as they are, and changes are not saved.");
      own_ = bookmarksFromJson(json.at("bookmarks"));
      dismissed_ = bookmarksFromJson(json.at("dismissed"));
    } catch (const nlohmann::json::exception& error) {
      throw InputError(fmt::format("{} are damaged ({}). The file was kept as {}.", subject, error.what(),
                                   setAsideAsDamaged(path_).filename().string()));
    }
  }

  [[nodiscard]] std::vector<Bookmark> own() const {
    std::vector<Bookmark> bookmarks(own_.size());
    std::ranges::transform(own_, bookmarks.begin(), [this](const Bookmark& stored) { return shown(stored); });
    return bookmarks;
  }

  [[nodiscard]] bool isDismissed(const Bookmark& bookmark) const {
    return find(dismissed_, bookmark) != dismissed_.end();
  }

  void add(const Bookmark& bookmark) {
    if (find(own_, bookmark) == own_.end()) own_.push_back(stored(bookmark));
  }

  void remove(const Bookmark& bookmark, bool isShared) {
    if (const auto found = find(own_, bookmark); found != own_.end()) own_.erase(found);
    if (isShared && !isDismissed(bookmark)) dismissed_.push_back(stored(bookmark));
  }

  void save() const {
    const nlohmann::json json{
        {"version", kNotesVersion}, {"bookmarks", bookmarksToJson(own_)}, {"dismissed", bookmarksToJson(dismissed_)}};
    writeDataFile(path_, json.dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
  }

 private:
  [[nodiscard]] Bookmark shown(const Bookmark& bookmark) const {
    const Duration shift = traces_[id_].facts().shift;
    const TimeRange local{bookmark.span.start - shift, bookmark.span.end - shift};
    return {traces_.clock(id_).toShared(local), bookmark.note, id_};
  }

  [[nodiscard]] Bookmark stored(const Bookmark& bookmark) const {
    const Duration shift = traces_[id_].facts().shift;
    const TimeRange local = traces_.clock(id_).toLocal(bookmark.span);
    return {{local.start + shift, local.end + shift}, bookmark.note};
  }

  /// A clock with drift may round by a nanosecond in either direction, so both are tried.
  [[nodiscard]] std::vector<Bookmark>::const_iterator find(const std::vector<Bookmark>& list,
                                                           const Bookmark& bookmark) const {
    return std::ranges::find_if(list,
                                [&](const Bookmark& one) { return shown(one) == bookmark || one == stored(bookmark); });
  }

  const TraceSet& traces_;
  TraceId id_;
  Path path_;
  std::vector<Bookmark> own_;
  /// Bookmarks of a shared file that the user has removed.
  std::vector<Bookmark> dismissed_;
};

/// Whether a trace was both recorded and written after `saved` was, which is then about an earlier run of its name.
bool isRunAfter(const OpenTrace& open, const Path& saved) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const fs::file_time_type savedAt = fs::last_write_time(saved, ignored);
  const TraceFacts& facts = open.trace->facts();
  const auto sinceRecording =
      std::chrono::system_clock::now().time_since_epoch() - std::chrono::nanoseconds(facts.wallClockOrigin);
  return facts.hasWallClock != 0 && fs::last_write_time(open.path, ignored) > savedAt &&
         sinceRecording < fs::file_time_type::clock::now() - savedAt;
}

/// The open trace that was the first of those that a saved view of Warpline 0.1 is about. Its times are on that one's
/// clock.
std::optional<TraceId> ownerOfFirstView(const TraceSet& traces, const Path& saved, const nlohmann::json& view) {
  if (saved == firstSavedViewFile(traces)) return TraceId{};
  const Path first = realPath(view.at("files").at(0).get<std::string>());
  const auto owner = std::ranges::find(traces.ids(), first, [&](TraceId id) { return realPath(traces.path(id)); });
  return owner == traces.ids().end() ? std::nullopt : std::optional(*owner);
}

void adoptFirstView(const TraceSet& traces, const Path& saved, Notes& notes) {
  const nlohmann::json view = nlohmann::json::parse(readWholeFile(saved));
  std::vector<Bookmark> bookmarks = bookmarksFromJson(view.at("bookmarks"));
  if (!bookmarks.empty()) {
    const std::optional<TraceId> owner = ownerOfFirstView(traces, saved, view);
    if (!owner || isRunAfter(traces.members()[indexOf(*owner)], saved)) return;
    NotesFile file(traces, *owner);
    for (const Bookmark& bookmark : bookmarks) {
      // They are shown even if they cannot be saved.
      notes.bookmarks.push_back({traces.clock(*owner).toShared(bookmark.span), bookmark.note, *owner});
      file.add(notes.bookmarks.back());
    }
    file.save();
  }
  writeDataFile(saved.string() + kAdoptedEnding, "");
}

void adoptFirstViews(const TraceSet& traces, Notes& notes) {
  std::error_code ignored;
  for (const Path& saved : listFolder(firstSavedViewFolder(), ignored)) {
    if (saved.extension() != ".json" || std::filesystem::exists(saved.string() + kAdoptedEnding, ignored)) continue;
    try {
      adoptFirstView(traces, saved, notes);
    } catch (const std::exception& error) {
      if (saved == firstSavedViewFile(traces))
        notes.problems.push_back("The saved bookmarks in " + saved.string() + " cannot be taken over: " + error.what());
    }
  }
}

}  // namespace

Path notesFileOf(const Trace& trace) {
  return dataFolder() / "notes" / fmt::format("{:016x}.json", trace.facts().contentId);
}

std::vector<Bookmark> movedToClocks(std::vector<Bookmark> bookmarks, const TraceSet& from, const TraceSet& to) {
  for (Bookmark& one : bookmarks) one.span = to.clock(one.trace).toShared(from.clock(one.trace).toLocal(one.span));
  return bookmarks;
}

Notes sharedNotesOf(const TraceSet& traces) {
  Notes notes;
  for (const TraceId id : traces.ids()) {
    if (traces[id].sharedView().empty()) continue;
    try {
      for (const Bookmark& one : bookmarksFromJson(nlohmann::json::parse(traces[id].sharedView()).at("bookmarks")))
        notes.bookmarks.push_back({traces.clock(id).toShared(one.span), one.note, id});
    } catch (const nlohmann::json::exception& error) {
      notes.problems.push_back("The bookmarks in " + traces.path(id) + " are damaged: " + error.what());
    }
  }
  return notes;
}

Notes loadNotes(const TraceSet& traces) {
  const Notes shared = sharedNotesOf(traces);
  Notes notes{.problems = shared.problems};
  adoptFirstViews(traces, notes);
  std::set<std::uint64_t> loaded;
  for (const TraceId id : traces.ids()) {
    // A run may be compared with itself.
    if (!loaded.insert(traces[id].facts().contentId).second) continue;
    std::optional<NotesFile> file;
    try {
      for (const Bookmark& own : file.emplace(traces, id).own()) addIfNew(notes.bookmarks, own);
    } catch (const std::runtime_error& error) {
      notes.problems.emplace_back(error.what());
    }
    for (const Bookmark& one : shared.bookmarks) {
      if (one.trace == id && !(file && file->isDismissed(one))) addIfNew(notes.bookmarks, one);
    }
  }
  std::ranges::stable_sort(notes.bookmarks, {}, [](const Bookmark& one) { return one.span.start; });
  return notes;
}

void saveNoteChanges(const TraceSet& traces, const std::vector<Bookmark>& before, const std::vector<Bookmark>& after) {
  const std::vector<Bookmark> shared = sharedNotesOf(traces).bookmarks;
  for (const Bookmark& added : after) {
    if (hasBookmark(before, added)) continue;
    NotesFile file(traces, added.trace);
    file.add(added);
    file.save();
  }
  for (const Bookmark& removed : before) {
    if (hasBookmark(after, removed)) continue;
    NotesFile file(traces, removed.trace);
    file.remove(removed, hasBookmark(shared, removed));
    file.save();
  }
}

}  // namespace warpline
