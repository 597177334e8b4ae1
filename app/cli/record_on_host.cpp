#include <fmt/format.h>

#include "app/cli/record_options.h"
#include "app/files/open_run.h"
#include "app/files/recordings.h"
#include "app/files/source_paths.h"
#include "app/remote/connection.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "timeline/names/stack_frame.h"
#include "timeline/platform/background_input.h"
#include "timeline/platform/folders.h"
#include "timeline/platform/host_path.h"
#include "timeline/store/interner.h"
#include "timeline/store/output_target.h"
#include "timeline/store/source_copies.h"

namespace warpline {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kRecordingEnding = ".sqlite";

/// The first of run.sqlite, run-2.sqlite and so on that is free.
Path freeNameLike(const Path& wanted) {
  Path name = wanted;
  for (int number = 2; fs::exists(fs::symlink_status(name)); ++number)
    name.replace_filename(fmt::format("{}-{}{}", wanted.stem().string(), number, wanted.extension().string()));
  return name;
}

/// A finished recording on the host.
struct WaitingRecording {
  std::string path;
  std::int64_t bytes = 0;
};

class HostRecording {
 public:
  HostRecording(const RecordOptions& given, const HostPath& place, const Console& console)
      : given_(given),
        console_(console),
        input_(given.stopsOnInput ? std::optional(BackgroundInput()) : std::nullopt),
        connection_(
            place.host, [this] { actOnInterruption(); }, true) {
    // Python would hold its output back, since it goes to no terminal.
    Message request{MessageKind::Prepare, {place.path, "PYTHONUNBUFFERED=1"}};
    for (const std::string& name : given.variables) {
      const std::optional<std::string> forHost = environmentVariable((kHostVariablePrefix + name).c_str());
      request.fields.push_back(name + "=" + forHost.value_or(environmentVariable(name.c_str()).value_or("")));
    }
    connection_.ask(request);
  }

  ExitStatus run(const Message& request) {
    std::vector<WaitingRecording> recordings;
    isRunning_ = request.kind == MessageKind::Record;
    const int status = connection_.ask(request, [&](const Message& reply) {
      if (reply.kind == MessageKind::File) return recordings.push_back({reply.text(0), reply.number(1)});
      (reply.kind == MessageKind::Output ? console_.out : console_.err)(reply.text(0));
      console_.flush();
    });
    isRunning_ = false;
    for (const WaitingRecording& recording : recordings) bringHere(recording);
    return static_cast<ExitStatus>(status);
  }

 private:
  void actOnInterruption() {
    std::string typed;
    if (input_) static_cast<void>(input_->poll({}, typed));
    if (!InterruptionCatcher::take() && typed.empty()) return;
    if (!isRunning_) throw Canceled();
    connection_.send({MessageKind::Interrupt});
  }

  void report(const std::string& line) const { console_.err("warpline: " + line + "\n"); }

  /// The host's name for the file counts only where -o leaves it open, and then chooses neither its folder nor its
  /// kind.
  [[nodiscard]] Path wantedNameOf(const WaitingRecording& recording) const {
    Path output = given_.output.value_or("");
    if (given_.output && !contains(output.filename().string(), "%")) return output;
    const std::string name = recording.path.substr(recording.path.rfind('/') + 1);
    const bool isPlain = name.ends_with(kRecordingEnding) && name[0] != '.' && oneLine(toValidUtf8(name)) == name &&
                         !containsAny(name, {"\\", ":"});
    return output.parent_path() / (isPlain ? name : nameOnHost(std::nullopt));
  }

  void bringHere(const WaitingRecording& recording) {
    const Path wanted = wantedNameOf(recording);
    const Path part = wanted.parent_path() /
                      fmt::format(".warpline-{:016x}.part", hashBytes(recording.path.data(), recording.path.size()));
    connection_.download(recording.path, recording.bytes, part, Readers::AsUsual, [&](std::int64_t held) {
      if (console_.progress)
        console_.progress("Fetching", static_cast<double>(held) / static_cast<double>(recording.bytes));
    });
    if (console_.progress) console_.progress({}, 1);
    Path trace = freeNameLike(wanted);
    moveIntoPlace(part, trace);
    // The host chose the name unless -o has it in full or as a pattern, and --force is not meant for such a name.
    const std::string pattern = Path(given_.output.value_or("")).filename().string();
    if (trace != wanted && given_.overwrites && given_.output &&
        wanted.filename().string().starts_with(pattern.substr(0, pattern.find('%')))) {
      const std::optional<std::string> refusal = replaceWithRecording(trace, wanted);
      if (refusal) report(*refusal);
      if (!refusal) trace = wanted;
    }
    const std::int64_t sources = copySources(trace);
    connection_.ask({MessageKind::Remove, {recording.path}});
    report(fmt::format("Moved the recording from {} to {}{}.", connection_.host(), trace.string(),
                       sources == 0 ? "" : ", with a copy of " + formatCount(sources, "source file")));
  }

  /// Returns how many files of the user's own code it has copied. One that is gone from the host is left out.
  std::int64_t copySources(const Path& trace) {
    Job job;
    std::int64_t copied = 0;
    for (const std::string& path : absolutePathsIn(*openRun({trace}, {}, job))) {
      const std::optional<Path> copy = sourceCopyOf(trace, path);
      if (!copy || !isNamedLikeSource(*copy) || ownerOfPath(path) != FrameOwner::User) continue;
      const std::optional<std::string> text = readSource(path);
      if (!text) continue;
      makePrivateFolder(sourceCopiesOf(trace));
      fs::create_directories(copy->parent_path());
      removeTree(*copy);
      TextFile file(*copy);
      file.write(*text);
      file.commit();
      // An edit would never reach the host, and the editor should say so.
      fs::permissions(*copy, fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write,
                      fs::perm_options::remove);
      ++copied;
    }
    return copied;
  }

  std::optional<std::string> readSource(const std::string& path) {
    constexpr std::size_t kLargestSource = std::size_t{1} << 24;
    std::string text;
    try {
      connection_.ask({MessageKind::Read, {path, "0"}}, [&](const Message& reply) {
        if (text.size() <= kLargestSource) text += reply.text(0);
      });
    } catch (const RequestFailed&) {
      return std::nullopt;
    }
    return text.size() <= kLargestSource ? std::optional(text) : std::nullopt;
  }

  const RecordOptions& given_;
  const Console& console_;
  const InterruptionCatcher catcher_;
  std::optional<BackgroundInput> input_;
  bool isRunning_ = false;
  Connection connection_;
};

void checkOutput(const RecordOptions& given) {
  if (!given.output) return;
  const Path output = *given.output;
  if (!output.has_filename()) throw InputError("-o needs a name, such as run.sqlite.");
  if (contains(output.parent_path().string(), "%"))
    throw InputError("With --on, only the last part of -o can have a %.");
  checkTarget(output, {}, given.overwrites ? Existing::Replace : Existing::Refuse);
}

}  // namespace

std::string nameOnHost(const std::optional<std::string>& output) {
  std::string name = Path(output.value_or("run")).filename().string();
  return name.ends_with(kRecordingEnding) ? name : name.append(kRecordingEnding);
}

ExitStatus recordOnHost(const RecordOptions& given, const std::vector<std::string>& arguments, const Console& console) {
  const std::string host = given.host.value_or("");
  const std::optional<HostPath> place = parseHostPath(host);
  if (!place)
    throw InputError("--on: '" + host + "' is not the name of a host.",
                     "Give it as ssh takes it, such as gpu1, ada@gpu1 or gpu1:project.");
  if (given.command.empty() && !given.recovers && !given.checks)
    throw InputError("record needs a program to run.", "For example: warpline record --on " + host + " -- ./app");
  if (given.recovers && (given.checks || !given.command.empty()))
    throw InputError("With --on, --recover takes no names and no --check.");
  for (const std::string& name : given.variables) {
    if (contains(name, "="))
      throw InputError("--env takes only the name of a variable.",
                       "Set it before the command, as in: NAME=value warpline record --env NAME");
  }
  checkOutput(given);
  HostRecording recording(given, *place, console);
  const std::string remedy =
      "The recording stays there. Fetch it with: warpline record --recover --on " + shellQuoted(host);
  try {
    return recording.run(given.recovers ? Message{MessageKind::Recover} : Message{MessageKind::Record, arguments});
  } catch (const ConnectionBroken& error) {
    throw InputError(error.what(), "A program that was started runs on to its end. " + remedy);
  } catch (const std::runtime_error& error) {
    throw InputError(error.what(), given.recovers ? "" : remedy);
  }
}

}  // namespace warpline
