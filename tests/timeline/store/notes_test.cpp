#include "timeline/store/notes.h"

#include "app/files/bookmarks_in_scope.h"
#include "app/files/export.h"
#include "app/files/open_run.h"
#include "tests/support/archives.h"
#include "tests/support/command.h"
#include "tests/support/scene.h"
#include "tests/support/traces.h"
#include "timeline/platform/folders.h"
#include "timeline/store/saved_view.h"

using namespace warpline;
using namespace warpline::test;

namespace {

namespace fs = std::filesystem;
using Bookmarks = std::vector<Bookmark>;

Traces openAsRun(const Path& path, const LoadOptions& load = {}) {
  Job job;
  return openRun({path}, {.load = load}, job);
}

Bookmarks notesOn(const Path& path) { return loadNotes(*openAsRun(path)).bookmarks; }

Path copyOf(const char* name, const Path& target = newPath()) { return writeFile(readFile(dataFile(name)), target); }

/// A view as Warpline 0.1 saved it for the trace.
Path saveFirstView(const Path& trace, const std::string& text = readFile(dataFile("view_state_1.json"))) {
  fs::create_directories(firstSavedViewFolder());
  return writeFile(text, firstSavedViewFile(*openAsRun(trace)));
}

const Bookmark kSlow{{{1061000000}, {1062000000}}, "größe"};

}  // namespace

TEST_CASE("the id that notes are filed under never changes") {
  CHECK(only(open(dataFile("contexts.sqlite"))).facts().contentId == 0x06D6E1DAAD703755);
  CHECK(only(open(dataFile("torch_stacks.json.gz"))).facts().contentId == 0x5CC1E31B441926BD);
}

TEST_CASE("notes follow a trace that is moved, packed or loaded in part, and stay off another run of its name") {
  fs::remove_all(dataFolder());
  const Path trace = copyOf("contexts.sqlite");
  saveNoteChanges(*openAsRun(trace), {}, {kSlow});
  CHECK(notesOn(copyOf("contexts.sqlite")) == Bookmarks{kSlow});
  CHECK(notesOn(writeFile(compressed(Compression::Zstd, readFile(trace)))) == Bookmarks{kSlow});
  CHECK(loadNotes(*openAsRun(trace, {.time = {{1080000000}, kAllTime.end}})).bookmarks == Bookmarks{kSlow});
  CHECK(notesOn(copyOf("contexts_64regs.sqlite", trace)).empty());
}

TEST_CASE("a note stays on its kernel when ranks are added to a folder") {
  fs::remove_all(dataFolder());
  const Path folder = copyOf("ranks/rank2.json.gz", newPath("rank2.json.gz")).parent_path();
  const Traces alone = openAsRun(folder);
  const EventId kernel = only(alone).kernels()[0].medianEvent;
  saveNoteChanges(*alone, {}, {{alone->spanOf({TraceId{}, kernel}), "this one"}});
  copyOf("ranks/rank0.json.gz", folder / "rank0.json.gz");
  const Traces both = openAsRun(folder);
  const Bookmarks notes = loadNotes(*both).bookmarks;
  REQUIRE(both->clock(TraceId{1}).offset.ns != 0);
  CHECK(notes == Bookmarks{{both->spanOf({TraceId{1}, kernel}), "this one", TraceId{1}}});
  saveNoteChanges(*both, notes, {});
  CHECK(loadNotes(*alone).bookmarks.empty());
}

TEST_CASE("what another window has added is kept") {
  fs::remove_all(dataFolder());
  const Traces traces = open(dataFile("contexts.sqlite"));
  const Bookmark other{{{5}, {6}}, "other"};
  saveNoteChanges(*traces, {}, {kSlow});
  saveNoteChanges(*traces, {}, {other});
  CHECK(loadNotes(*traces).bookmarks == Bookmarks{other, kSlow});
}

TEST_CASE("a shared file's notes survive packing, a removed one stays away, and a newer version brings its own") {
  fs::remove_all(dataFolder());
  const auto share = [](const Path& target, const std::string& notes) {
    exportScope({open(dataFile("contexts.sqlite"))}, target, Existing::Replace, Job(),
                {.view = R"({"version": 1, "rows": [], "bookmarks": [)" + notes + "]}"});
  };
  const std::string first = R"({"start_ns": 1, "end_ns": 2, "note": "first"})";
  const Path shared = newPath("shared.sqlite");
  share(shared, first);
  CHECK(notesOn(writeFile(archived(ArchiveFormat::Zip, {{"a.sqlite", readFile(shared)}}))).at(0).note == "first");
  saveNoteChanges(*openAsRun(shared), notesOn(shared), {kSlow});
  CHECK(notesOn(shared) == Bookmarks{kSlow});

  const fs::file_time_type date = fs::last_write_time(shared);
  share(shared, first + R"(, {"start_ns": 3, "end_ns": 4, "note": "second"})");
  fs::last_write_time(shared, date);
  CHECK(notesOn(shared) == Bookmarks{{{{3}, {4}}, "second"}, kSlow});
}

TEST_CASE("the bookmarks of version 1 are taken over once, and its file is left as it is") {
  fs::remove_all(dataFolder());
  const Path trace = copyOf("contexts.sqlite");
  const Path saved = saveFirstView(trace);
  CHECK(notesOn(trace) == Bookmarks{kSlow});
  CHECK(notesOn(copyOf("contexts.sqlite")) == Bookmarks{kSlow});
  CHECK(notesOn(copyOf("contexts_64regs.sqlite", trace)).empty());
  CHECK(readFile(saved) == readFile(dataFile("view_state_1.json")));
}

TEST_CASE("version 1's bookmarks are found for a folder that has grown, and wait for their own run") {
  fs::remove_all(dataFolder());
  const Path rank = copyOf("ranks/rank0.json.gz", newPath("rank0.json.gz"));
  const Json view{
      {"version", 1}, {"files", {rank.string()}}, {"bookmarks", {{{"start_ns", 5}, {"end_ns", 9}, {"note", "old"}}}}};
  const Path saved = saveFirstView(rank, view.dump());
  copyOf("ranks/rank1.json.gz", rank.parent_path() / "rank1.json.gz");
  const fs::file_time_type date = fs::last_write_time(saved);
  fs::last_write_time(saved, date - std::chrono::hours(24 * 365 * 30));
  CHECK(notesOn(rank.parent_path()).empty());
  fs::last_write_time(saved, date);
  CHECK(notesOn(rank.parent_path()).at(0).note == "old");
}

TEST_CASE("a file of notes opens as it was written, and one that is damaged or newer is never overwritten") {
  fs::remove_all(dataFolder());
  const Traces traces = open(dataFile("contexts.sqlite"));
  const Path file = notesFileOf(only(traces));
  writeDataFile(file, readFile(dataFile("notes_1.json")));
  CHECK(loadNotes(*traces).bookmarks == Bookmarks{kSlow});

  writeDataFile(file, R"({"version": 99})");
  CHECK_THAT(loadNotes(*traces).problems.at(0), mentions("newer Warpline"));
  CHECK_THROWS(saveNoteChanges(*traces, {}, {kSlow}));
  CHECK(readFile(file) == R"({"version": 99})");

  writeDataFile(file, "{");
  CHECK_THAT(loadNotes(*traces).problems.at(0), mentions("are damaged"));
  saveNoteChanges(*traces, {}, {kSlow});
  CHECK(readFile(file.string() + ".damaged") == "{");
}

TEST_CASE("an export gets only the notes that lie in its scope") {
  const Traces traces = stage([](Scene& scene) {
    scene.range({0, 100}, "forward");
    scene.kernel({50, 150}, {.name = "a"});
    scene.range({200, 300}, "backward");
    scene.kernel({250, 350}, {.name = "b", .stream = 8});
  });
  const auto at = [](std::int64_t start, const char* note) {
    return Bookmark{{Time{} + kMicrosecond * start, Time{} + kMicrosecond * (start + 10)}, note};
  };
  const auto notesIn = [&](const Scope& scope) {
    std::string notes;
    for (const Bookmark& one : bookmarksInScope({traces, scope}, {at(10, "r"), at(120, "a"), at(260, "b")}, Job()))
      notes += one.note;
    return notes;
  };
  CHECK(notesIn({}) == "rab");
  CHECK(notesIn({.time = {Time{} + kMicrosecond * 20, Time{} + kMicrosecond * 260}}) == "a");
  CHECK(notesIn({.rangeName = "forward"}) == "ra");
  CHECK(notesIn({.stream = 8}) == "b");
}
