#include "views/session/state_keeper.h"

#include <utility>

#include "views/common/qt_text.h"

namespace warpline {
namespace {

bool has(const std::vector<Bookmark>& list, const Bookmark& bookmark) {
  return std::ranges::find(list, bookmark) != list.end();
}

/// False where `file` does not exist.
bool isNewer(const Path& file, const Path& other) {
  std::error_code ignored;
  return std::filesystem::last_write_time(file, ignored) > std::filesystem::last_write_time(other, ignored);
}

bool isLoadedInPart(const TraceSet& traces) {
  return std::ranges::any_of(traces.members(), [](const OpenTrace& open) {
    return std::ranges::count(open.trace->diagnostics(), Problem::PartialLoad, &Diagnostic::problem) > 0;
  });
}

}  // namespace

StateKeeper::StateKeeper(Session& session) : session_(session) {
  delay_.setSingleShot(true);
  delay_.setInterval(2000);
  connect(&delay_, &QTimer::timeout, this, &StateKeeper::save);
  const auto saveSoon = [this] {
    isChanged_ = true;
    delay_.start();
  };
  connect(&session.camera(), &Camera::changed, this, saveSoon);
  connect(&session.rows(), &TimelineRows::changed, this, saveSoon);
  connect(&session, &Session::requestChanged, this, saveSoon);
  connect(&session, &Session::bookmarksChanged, this, [this] {
    isChanged_ = true;
    if (session_.bookmarks() != knownBookmarks_) save();
  });
}

void StateKeeper::open(std::shared_ptr<const TraceSet> traces, const std::optional<ViewState>& shared) {
  try {
    save();
  } catch (const DamagedCache&) {
    // Bookmarks are saved at once, so all that is lost is the last move of the view.
  }
  file_ = traces->size() > 0 && !traces->isPreview() ? savedViewFile(*traces) : Path();
  hasReportedFailure_ = false;
  try {
    ViewState state = load(*traces);
    knownBookmarks_ = state.bookmarks;
    if (shared && (session_.traces().isPreview() || !isNewer(file_, traces->path(TraceId{})))) {
      state = *shared;
      for (const Bookmark& own : knownBookmarks_) {
        if (!has(state.bookmarks, own)) state.bookmarks.push_back(own);
      }
    }
    session_.open(std::move(traces), std::move(state));
  } catch (const DamagedCache&) {
    // The session does not hold this file's state, so it must not be saved there.
    file_.clear();
    throw;
  }
}

ViewState StateKeeper::load(const TraceSet& traces) {
  std::error_code ignored;
  if (file_.empty() || !std::filesystem::exists(file_, ignored)) return {};
  const QString subject = "The saved bookmarks and view in " + fromPath(file_);
  try {
    return viewStateFromJson(traces, readSavedView(file_));
  } catch (const NewerViewState&) {
    Q_EMIT failed(subject + " are from a newer Warpline. They are left as they are, and changes will not be saved.");
    file_.clear();
  } catch (const std::system_error& error) {
    Q_EMIT failed(subject + " cannot be read, so changes will not be saved: " + error.what());
    file_.clear();
  } catch (const InputError& error) {
    Path aside = file_;
    while (std::filesystem::exists(aside += ".damaged", ignored)) {
    }
    std::filesystem::rename(file_, aside, ignored);
    Q_EMIT failed(subject + " are damaged (" + error.what() + "). The file was kept as " + fromPath(aside.filename()) +
                  ".");
  }
  return {};
}

void StateKeeper::save() {
  delay_.stop();
  if (file_.empty() || !std::exchange(isChanged_, false)) return;
  ViewState state = session_.viewState();
  // Another window may have the same trace open; its new bookmarks are kept.
  const std::vector<Bookmark> known = std::exchange(knownBookmarks_, state.bookmarks);
  const ViewState onDisk = load(session_.traces());
  // A trace that was recorded again has lost its old rows for good; one that is loaded in part has not.
  if (isLoadedInPart(session_.traces())) state.absentRows = onDisk.absentRows;
  for (const Bookmark& stored : onDisk.bookmarks) {
    if (!has(known, stored) && !has(state.bookmarks, stored)) state.bookmarks.push_back(stored);
  }
  if (file_.empty()) return;
  try {
    const std::string json = toJson(session_.traces(), state);
    std::filesystem::create_directories(file_.parent_path());
    AtomicFile target(file_);
    target.file().write(std::as_bytes(std::span(json)));
    target.file().flushToDisk();
    target.commit();
  } catch (const std::system_error& error) {
    knownBookmarks_ = known;
    isChanged_ = true;
    const bool losesBookmarks = session_.bookmarks() != known;
    if (losesBookmarks && !std::exchange(hasReportedFailure_, true))
      Q_EMIT failed(QString("Bookmarks cannot be saved: ") + error.what());
  }
}

}  // namespace warpline
