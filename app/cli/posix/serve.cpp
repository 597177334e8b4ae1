#include <poll.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "app/cli/posix/waiting_recordings.h"
#include "app/files/open_run.h"
#include "timeline/platform/folders.h"
#include "timeline/store/store_file.h"

namespace warpline {
namespace {

namespace fs = std::filesystem;

std::atomic<bool> outlastsClient = false;

/// Without a terminal, sshd sends no signal when the client goes, and a report or a query would compute for nobody.
void endWithClient() {
  pollfd output{STDOUT_FILENO, 0, 0};
  while (::poll(&output, 1, -1) < 0) {
  }
  if (!outlastsClient) ::kill(::getpid(), SIGTERM);
}

void importForClient(const Message& request, ClientLine& client) {
  constexpr std::size_t kFirstPath = 5;
  ImportOptions options{
      .load = LoadOptions::parse(request.text(0), request.text(1), request.text(2), !request.text(3).empty())};
  options.load.usesNsys = !request.text(4).empty();
  const std::vector<Path> given(request.fields.begin() + kFirstPath, request.fields.end());
  const std::vector<Path> files = expandPaths(given);
  const std::set<Path> mayBeOthers = unnamedAmong(files, given);
  std::vector<OpenTrace> traces;
  runWithProgress(client.asConsole(), [&](Job& job) { traces = openEach(files, options, job, mayBeOthers); });
  for (const OpenTrace& open : traces) {
    // A file of another cache is its own store.
    const Path store = !open.trace ? "" : open.trace->store().empty() ? open.path : open.trace->store();
    client.reply(
        {MessageKind::File,
         {store, std::to_string(open.trace ? fs::file_size(store) : 0),
          std::to_string(open.trace ? fingerprintOfStore(store) : 0), absolutePath(open.path).lexically_normal(),
          open.member, mayBeOthers.contains(open.path) ? "found" : "named"}});
  }
}

void readForClient(const Message& request, const ClientLine& client) {
  if (!fs::is_regular_file(request.text(0))) throw InputError(request.text(0) + " is not a file.");
  const File file = File::openToRead(request.text(0));
  std::string piece(std::size_t{1} << 18, '\0');
  auto at = static_cast<std::uint64_t>(request.number(1));
  for (std::size_t count = file.readAt(at, piece); count > 0; count = file.readAt(at, piece)) {
    client.reply({MessageKind::Output, {piece.substr(0, count)}});
    at += count;
  }
}

void prepareForClient(const Message& request) {
  std::error_code error;
  fs::current_path(request.text(0), error);
  if (error) throw InputError("Cannot go to the folder " + request.text(0) + ": " + error.message() + ".");
  for (const std::string& variable : std::span(request.fields).subspan(1))
    setEnvironmentVariable(variable.substr(0, variable.find('=')).c_str(), variable.substr(variable.find('=') + 1));
}

ExitStatus answer(const Message& request, ClientLine& client, WaitingRecordings& recordings) {
  outlastsClient = request.kind == MessageKind::Record;
  switch (request.kind) {
    case MessageKind::Run:
      return runCommandLine(request.fields, client.asConsole());
    case MessageKind::Record:
      return recordings.record(request.fields);
    case MessageKind::Recover:
      return recordings.recover();
    case MessageKind::Import:
      importForClient(request, client);
      break;
    case MessageKind::Read:
      readForClient(request, client);
      break;
    case MessageKind::Prepare:
      prepareForClient(request);
      break;
    case MessageKind::Remove:
      WaitingRecordings::remove(request.text(0));
      break;
    default:
      throw InputError("The request is of no known kind.");
  }
  return ExitStatus::Done;
}

}  // namespace

ExitStatus serveConnection(const Console& console) {
  // Unlike a signal that is ignored, one that is handled is back to normal in the programs that this one starts.
  for (const int signal : {SIGPIPE, SIGHUP}) std::signal(signal, [](int /*signal*/) {});
  std::thread(endWithClient).detach();
  console.out("\n" + serverGreeting() + "\n");
  console.flush();
  ClientLine client(console);
  WaitingRecordings recordings(client);
  while (!client.hasEnded()) {
    const std::optional<Message> request = client.nextRequest(std::chrono::seconds(1));
    // Ctrl+C may come just after the program has ended.
    if (!request || request->kind == MessageKind::Interrupt) continue;
    try {
      client.reply({MessageKind::Done, {std::to_string(indexOf(answer(*request, client, recordings)))}});
    } catch (const std::runtime_error& error) {
      client.reply({MessageKind::Failed, {error.what()}});
    }
  }
  return ExitStatus::Done;
}

}  // namespace warpline
