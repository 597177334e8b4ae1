#include "app/cli/posix/waiting_recordings.h"

#include <fmt/format.h>

#include <csignal>
#include <fstream>

#include "app/cli/record_options.h"
#include "app/recorder/output_name.h"
#include "app/recorder/spool_folder.h"
#include "timeline/platform/folders.h"
#include "timeline/platform/process.h"

namespace warpline {
namespace {

namespace fs = std::filesystem;

// Beside its recordings, the folder of a run has these files.
constexpr const char* kClaimFile = "claim";
constexpr const char* kRecorderFile = "process";
constexpr const char* kMissedOutputFile = "output";

Path waitingRoom() { return dataFolder() / "waiting"; }

std::vector<Path> entriesEndingIn(const Path& folder, std::string_view ending) {
  std::error_code ignored;
  std::vector<Path> entries = listFolder(folder, ignored);
  std::erase_if(entries, [ending](const Path& entry) { return !entry.string().ends_with(ending); });
  std::ranges::sort(entries);
  return entries;
}

std::vector<Path> recordingsIn(const Path& folder) { return entriesEndingIn(folder, ".sqlite"); }

void removeIfFetched(const Path& folder) {
  if (recordingsIn(folder).empty() && entriesEndingIn(folder, SpoolFolder::kEnding).empty()) removeTree(folder);
}

std::string contentOrNothing(const Path& file) { return fs::exists(file) ? readWholeFile(file) : ""; }

}  // namespace

bool WaitingRecordings::claim(const Path& folder) {
  const Path path = folder / kClaimFile;
  File file = fs::exists(path) ? File::openToChange(path) : File::create(path);
  if (!file.tryLock()) return false;
  claims_.push_back(std::move(file));
  return true;
}

void WaitingRecordings::offer(const Path& folder) const {
  for (const Path& recording : recordingsIn(folder))
    client_.reply({MessageKind::File, {recording, std::to_string(fs::file_size(recording))}});
  removeIfFetched(folder);
}

ExitStatus WaitingRecordings::record(std::vector<std::string> arguments) {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  const Path folder = absolutePath(waitingRoom()) / fmt::format("{}-{}", now / std::chrono::seconds(1), processId());
  makePrivateFolder(folder);
  if (!claim(folder)) throw InputError("Cannot lock " + folder.string() + ".");
  arguments.insert(arguments.begin() + 1, {kWaitingFolderFlag, asOutputPattern(folder.string())});
  ChildProcess recorder(programFolder() / "warpline", arguments, {.isConversation = true});
  recorder.closeInput();
  std::ofstream(folder / kRecorderFile) << recorder.id() << " on " << hostName();

  const auto passOn = [&](MessageKind kind, const std::string& text) {
    try {
      if (!text.empty()) client_.reply({kind, {text}});
    } catch (const std::runtime_error&) {
      std::ofstream(folder / kMissedOutputFile, std::ios::app) << text;
    }
  };
  std::optional<int> status;
  while (!status) {
    std::string output;
    std::string errors;
    status = recorder.poll(std::chrono::milliseconds(30), output, errors);
    passOn(MessageKind::Output, output);
    passOn(MessageKind::Errors, errors);
    if (!status && client_.nextRequest({})) ::kill(recorder.id(), SIGINT);
  }
  offer(folder);
  return static_cast<ExitStatus>(*status);
}

ExitStatus WaitingRecordings::recover() {
  const Console console = client_.asConsole();
  const std::vector<Path> folders = entriesEndingIn(absolutePath(waitingRoom()), "");
  if (folders.empty()) throw InputError("No recording waits to be fetched.");
  ExitStatus status = ExitStatus::Done;
  for (const Path& folder : folders) {
    if (!claim(folder)) {
      console.err(
          fmt::format("warpline: A program is still being recorded, by process {}. Try again when it has ended, or end "
                      "that process with kill.\n",
                      contentOrNothing(folder / kRecorderFile)));
      status = ExitStatus::BadInput;
      continue;
    }
    // The end of the output has the verdict.
    constexpr std::size_t kMostOutput = 1 << 16;
    const std::string missed = contentOrNothing(folder / kMissedOutputFile);
    console.err(std::string_view(missed).substr(missed.size() - std::min(missed.size(), kMostOutput)));
    for (const Path& spool : entriesEndingIn(folder, SpoolFolder::kEnding))
      status = std::max(status, runCommandLine({"record", "--recover", spool}, console));
    offer(folder);
  }
  return status;
}

void WaitingRecordings::remove(const Path& recording) {
  if (recording.parent_path().parent_path() != absolutePath(waitingRoom()))
    throw InputError(recording.string() + " is no waiting recording.");
  fs::remove(recording);
  removeIfFetched(recording.parent_path());
}

}  // namespace warpline
