#include "app/recorder/spool_folder.h"

#include <algorithm>
#include <map>
#include <thread>

#include "app/recorder/output_name.h"
#include "timeline/base/errors.h"
#include "timeline/platform/process.h"

namespace warpline {
namespace {

namespace fs = std::filesystem;

Path ownName(const spool::Plan& plan) {
  return expandOutputName(plan.pattern, plan.host, processId()).value_or(plan.pattern);
}

/// A pattern is meant for many recordings at once, so each of them gets a folder of its own.
Path folderFor(const spool::Plan& plan) {
  std::string plain = plan.pattern;
  for (std::size_t at = 0; (at = plain.find("%%", at)) != std::string::npos; ++at) plain.erase(at, 1);
  if (ownName(plan) == plain) return plain + SpoolFolder::kEnding;
  Path parent = ownName(plan).parent_path();
  while (!fs::is_directory(parent)) parent = parent.parent_path();
  return parent / (ownName(plan).filename().string() + "." + plan.host + "-" + std::to_string(processId()) +
                   SpoolFolder::kEnding);
}

Path freeName(const Path& wanted) {
  Path name = wanted;
  for (int number = 1; fs::exists(name); ++number)
    name = Path(wanted).replace_extension(std::to_string(number) + wanted.extension().string());
  return name;
}

}  // namespace

SpoolFolder::SpoolFolder(Path path, spool::Plan plan, File settings)
    : path_(std::move(path)), plan_(std::move(plan)), settings_(std::move(settings)) {
  if (!settings_.tryLock()) throw InputError(path_.string() + " belongs to a recording that is still running.");
}

SpoolFolder SpoolFolder::create(const spool::Plan& plan) {
  const Path folder = folderFor(plan);
  std::error_code error;
  if (!fs::create_directory(folder, error)) {
    if (error)
      throw InputError("Cannot write in " + folder.parent_path().string() + ": " + error.message() + ".",
                       "Choose another place with -o.");
    throw InputError(folder.string() + " holds a recording that is running or was not finished.",
                     "Choose another name, or finish it with: warpline record --recover " + shellQuoted(folder));
  }
  std::string bytes;
  spool::appendRecord(bytes, plan.settings, {plan.pattern, plan.host, plan.captureRange});
  spool::appendRecord(bytes, plan.counters, {plan.measuredKernels});
  try {
    File settings = File::create(folder / spool::kSettingsFile);
    settings.write(std::as_bytes(std::span(bytes)));
    return {folder, plan, std::move(settings)};
  } catch (const std::system_error&) {
    fs::remove_all(folder, error);
    throw;
  }
}

SpoolFolder SpoolFolder::open(const Path& folder) {
  const auto refuse = [&] { return InputError(folder.string() + " is not the folder of an unfinished recording."); };
  if (!fs::is_regular_file(folder / spool::kSettingsFile)) throw refuse();
  File settings = File::openToChange(folder / spool::kSettingsFile);
  std::string bytes(settings.size(), '\0');
  settings.read(bytes);
  const std::optional<spool::Plan> plan = spool::Plan::parse(bytes);
  if (!plan) throw refuse();
  if (plan->settings.version > spool::kVersion)
    throw InputError(folder.string() + " was written by a newer Warpline.", "Finish it with that one.");
  return {fs::canonical(folder), *plan, std::move(settings)};
}

std::vector<Path> SpoolFolder::spools() const {
  std::vector<Path> found;
  for (const fs::directory_entry& entry : fs::directory_iterator(path_)) {
    if (entry.path().extension() == spool::kSpoolEnding) found.push_back(entry.path());
  }
  std::ranges::sort(found);
  return found;
}

bool SpoolFolder::isBeingWritten() const {
  return std::ranges::any_of(spools(), [](const Path& spool) { return File::openToRead(spool).isLockedElsewhere(); });
}

bool SpoolFolder::hasCuda() const { return std::ranges::any_of(spools(), startsCuda); }

void SpoolFolder::stopRecording() const {
  constexpr std::chrono::milliseconds kLook(20);
  constexpr int kMostLooks = 150;
  // A folder needs no room for content, which a full disk would refuse.
  std::error_code ignored;
  fs::create_directory(path_ / spool::kStopFile, ignored);
  for (int look = 0; look < kMostLooks && isBeingWritten(); ++look) std::this_thread::sleep_for(kLook);
}

std::vector<Conversion> SpoolFolder::finish(const std::string& interruption) const {
  // A plain name is the folder's own, so that a folder that was moved is finished where it now lies.
  const bool isPlain =
      folderFor(plan_).filename() == ownName(plan_).filename().string() + kEnding && path_.extension() == kEnding;
  const Path fallback = isPlain ? Path(path_).replace_extension() : ownName(plan_);
  std::map<Path, std::vector<Path>> traces;
  for (const Path& spool : spools()) {
    const Path named = isPlain ? Path() : traceNamedIn(spool);
    traces[named.empty() ? fallback : named].push_back(spool);
  }
  if (traces.empty()) traces[fallback] = {};
  std::vector<Conversion> written;
  for (const auto& [name, members] : traces) {
    fs::create_directories(name.parent_path());
    written.push_back(convertSpools(plan_, members, freeName(replacedBy(name)), interruption));
    written.back().wantedName = replacedBy(name);
    for (const Path& spool : members) fs::remove(spool);
  }
  removeIfEmpty();
  return written;
}

void SpoolFolder::removeIfEmpty() const {
  std::error_code ignored;
  if (spools().empty()) fs::remove_all(path_, ignored);
}

}  // namespace warpline
