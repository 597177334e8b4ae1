#include "views/session/state_keeper.h"

#include <utility>

#include "timeline/platform/folders.h"
#include "timeline/store/interner.h"
#include "timeline/store/saved_view.h"
#include "views/common/qt_text.h"

namespace warpline {
namespace {

bool isLoadedInPart(const TraceSet& traces) {
  return std::ranges::any_of(traces.members(),
                             [](const OpenTrace& open) { return open.trace->has(Problem::PartialLoad); });
}

std::uint64_t hashOfSharedView(const TraceSet& traces) {
  const std::string_view view = traces[TraceId{}].sharedView();
  return hashBytes(view.data(), view.size());
}

}  // namespace

StateKeeper::StateKeeper(Session& session) : session_(session) {
  delay_.setSingleShot(true);
  delay_.setInterval(2000);
  connect(&delay_, &QTimer::timeout, this, &StateKeeper::save);
  const auto saveSoon = [this] {
    isViewChanged_ = true;
    delay_.start();
  };
  connect(&session.camera(), &Camera::changed, this, saveSoon);
  connect(&session.rows(), &TimelineRows::changed, this, saveSoon);
  for (const auto signal : {&Session::requestChanged, &Session::selectionChanged, &Session::timeSelectionChanged})
    connect(&session, signal, this, saveSoon);
  connect(&session, &Session::bookmarksChanged, this, &StateKeeper::saveBookmarks);
}

void StateKeeper::open(std::shared_ptr<const TraceSet> traces, const std::optional<ViewState>& given) {
  try {
    save();
  } catch (const DamagedCache&) {
    // Bookmarks are saved at once, so all that is lost is the last move of the view.
  }
  viewFile_.clear();
  traces_.reset();
  hasReportedFailure_ = false;
  if (traces->size() == 0 || traces->isPreview()) return session_.open(std::move(traces), given.value_or(ViewState()));
  try {
    viewFile_ = savedViewFile(*traces);
    const std::optional<ViewState> saved = loadView(*traces);
    const std::uint64_t shared = hashOfSharedView(*traces);
    const bool isSeen = saved && saved->seenSharedView.value_or(shared) == shared;
    const bool takesGiven = given && (session_.traces().isPreview() || !isSeen);
    ViewState state = takesGiven ? *given : saved.value_or(ViewState());
    Notes notes = loadNotes(*traces);
    for (const std::string& problem : notes.problems) Q_EMIT failed(toQt(problem));
    savedBookmarks_ = notes.bookmarks;
    state.bookmarks = std::move(notes.bookmarks);
    session_.open(traces, std::move(state));
    traces_ = std::move(traces);
  } catch (const DamagedCache&) {
    // The session does not hold this file's state, so it must not be saved there.
    viewFile_.clear();
    throw;
  }
}

std::optional<ViewState> StateKeeper::loadView(const TraceSet& traces) {
  std::error_code ignored;
  const bool isFirstVersion = !std::filesystem::exists(viewFile_, ignored);
  const Path file = isFirstVersion ? firstSavedViewFile(traces) : viewFile_;
  if (!std::filesystem::exists(file, ignored)) return std::nullopt;
  const QString subject = "The saved view in " + fromPath(file);
  try {
    return viewStateFromJson(traces, readWholeFile(file));
  } catch (const NewerViewState&) {
    Q_EMIT failed(subject + " is from a newer Warpline. It is left as it is, and changes will not be saved.");
    viewFile_.clear();
  } catch (const std::system_error& error) {
    Q_EMIT failed(subject + " cannot be read, so changes will not be saved: " + error.what());
    viewFile_.clear();
  } catch (const InputError& error) {
    Q_EMIT failed(subject + " is damaged (" + error.what() + "). The file was kept as " +
                  fromPath(setAsideAsDamaged(file).filename()) + ".");
  }
  return std::nullopt;
}

void StateKeeper::save() {
  delay_.stop();
  saveBookmarks();
  saveView();
}

void StateKeeper::saveBookmarks() {
  if (!traces_) return;
  if (traces_ != session_.request().traces) {
    // The same runs have been aligned anew, which moves their bookmarks on the shared clock.
    savedBookmarks_ = movedToClocks(savedBookmarks_, *traces_, session_.traces());
    traces_ = session_.request().traces;
  }
  if (session_.bookmarks() == savedBookmarks_) return;
  try {
    saveNoteChanges(*traces_, savedBookmarks_, session_.bookmarks());
    savedBookmarks_ = session_.bookmarks();
  } catch (const std::runtime_error& error) {
    if (!std::exchange(hasReportedFailure_, true)) Q_EMIT failed(QString("Bookmarks cannot be saved: ") + error.what());
  }
}

void StateKeeper::saveView() {
  if (viewFile_.empty() || !std::exchange(isViewChanged_, false)) return;
  ViewState state = session_.viewState();
  state.bookmarks.clear();
  state.seenSharedView = hashOfSharedView(session_.traces());
  const std::optional<ViewState> onDisk = loadView(session_.traces());
  // A trace that was recorded again has lost its old rows for good; one that is loaded in part has not.
  if (onDisk && isLoadedInPart(session_.traces())) state.absentRows = onDisk->absentRows;
  if (viewFile_.empty()) return;
  try {
    writeDataFile(viewFile_, toJson(session_.traces(), state));
  } catch (const std::system_error&) {
    isViewChanged_ = true;
  }
}

}  // namespace warpline
