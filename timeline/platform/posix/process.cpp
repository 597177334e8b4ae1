#include "timeline/platform/process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <system_error>
#include <utility>

#include "timeline/platform/folders.h"
#include "timeline/platform/posix/supervised_program.h"

namespace warpline {
namespace {

std::vector<char*> argumentVector(const Path& program, const std::vector<std::string>& arguments) {
  std::vector<char*> words{const_cast<char*>(program.c_str())};
  for (const std::string& argument : arguments) words.push_back(const_cast<char*>(argument.c_str()));
  words.push_back(nullptr);
  return words;
}

[[noreturn]] void failToRun(int code, const Path& program) {
  throw std::system_error(code, std::generic_category(), "cannot run " + program.string());
}

/// The two ends of a one-way channel to or from a child. They are closed with the object.
struct Channel {
  Channel() = default;
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel() {
    close(ours);
    close(theirs);
  }

  static void close(int& end) {
    if (end >= 0) ::close(std::exchange(end, -1));
  }

  int ours = -1;
  int theirs = -1;
};

void openPipe(Channel& channel, const Path& program) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) failToRun(errno, program);
  channel.ours = ends[0];
  channel.theirs = ends[1];
}

/// Unlike a pipe, a socket can be written to without a SIGPIPE when its reader has gone.
void openSocket(Channel& channel, const Path& program) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) failToRun(errno, program);
  channel.ours = ends[0];
  channel.theirs = ends[1];
}

/// False if nothing was there to read.
bool readReady(const pollfd& polled, Channel& channel, std::string& text) {
  if (polled.revents == 0) return false;
  std::array<char, std::size_t{1} << 16> buffer;
  const ssize_t count = ::read(channel.ours, buffer.data(), buffer.size());
  if (count > 0) text.append(buffer.data(), static_cast<std::size_t>(count));
  if (count == 0) Channel::close(channel.ours);
  return count > 0;
}

constexpr std::array kInterruptions{SIGINT, SIGTERM};
std::array<struct sigaction, kInterruptions.size()> actionsBeforeCatching;
std::atomic<bool> wasInterrupted = false;

}  // namespace

struct ChildProcess::Running {
  int id = 0;
  std::optional<int> status;
  Channel input;
  Channel output;
  Channel errors;
};

ChildProcess::ChildProcess(const Path& program, const std::vector<std::string>& arguments, ChildOptions options)
    : running_(std::make_unique<Running>()) {
  std::signal(SIGCHLD, SIG_DFL);  // If it is ignored, no exit status is kept.
  auto& [id, status, input, output, errors] = *running_;
  openPipe(output, program);
  if (options.isConversation) {
    openSocket(input, program);
    openPipe(errors, program);
  }
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  if (options.isConversation) {
    ::posix_spawn_file_actions_adddup2(&actions, input.theirs, STDIN_FILENO);
  } else {
    ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  }
  ::posix_spawn_file_actions_adddup2(&actions, output.theirs, STDOUT_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, options.isConversation ? errors.theirs : output.theirs, STDERR_FILENO);
  // The program stays in this process group, so that it can ask for a password and Ctrl+C reaches it. It inherits a
  // signal that is ignored while it starts.
  struct sigaction before {};
  struct sigaction ignored {};
  ignored.sa_handler = SIG_IGN;
  ::sigaction(SIGINT, options.ignoresCtrlC ? &ignored : nullptr, &before);
  const int code =
      ::posix_spawn(&id, program.c_str(), &actions, nullptr, argumentVector(program, arguments).data(), environ);
  if (options.ignoresCtrlC) ::sigaction(SIGINT, &before, nullptr);
  ::posix_spawn_file_actions_destroy(&actions);
  if (code != 0) failToRun(code, program);
  for (Channel* channel : {&input, &output, &errors}) Channel::close(channel->theirs);
}

ChildProcess::~ChildProcess() {
  if (running_->status) return;
  // A launcher script's children must end with it.
  for (const RunningProcess& process : descendantsOf(running_->id)) ::kill(process.id, SIGKILL);
  ::kill(running_->id, SIGKILL);
  ::waitpid(running_->id, nullptr, 0);
}

std::optional<int> ChildProcess::poll(std::chrono::milliseconds timeout, std::string& output, std::string& errors) {
  Running& child = *running_;
  // The pipes close a moment before the program ends.
  const bool isClosed = child.output.ours < 0 && child.errors.ours < 0;
  const int wait = child.status ? 0 : isClosed ? 1 : static_cast<int>(timeout.count());
  std::array<pollfd, 2> polled{{{child.output.ours, POLLIN, 0}, {child.errors.ours, POLLIN, 0}}};
  if (::poll(polled.data(), polled.size(), wait) > 0) {
    const bool hasOutput = readReady(polled[0], child.output, output);
    if (readReady(polled[1], child.errors, errors) || hasOutput) return std::nullopt;
  }
  // The status is given only by the next call, which first takes what the program wrote last.
  const std::optional<int> known = child.status;
  if (int status = 0; !known && ::waitpid(child.id, &status, WNOHANG) == child.id)
    child.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  return known;
}

bool ChildProcess::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::send(running_->input.ours, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

void ChildProcess::closeInput() { Channel::close(running_->input.ours); }

int ChildProcess::id() const { return running_->id; }

InterruptionCatcher::InterruptionCatcher() {
  struct sigaction noting {};
  noting.sa_handler = [](int /*signal*/) { wasInterrupted = true; };
  noting.sa_flags = SA_RESTART;
  for (std::size_t i = 0; i < kInterruptions.size(); ++i)
    ::sigaction(kInterruptions.at(i), &noting, &actionsBeforeCatching.at(i));
}

InterruptionCatcher::~InterruptionCatcher() {
  for (std::size_t i = 0; i < kInterruptions.size(); ++i)
    ::sigaction(kInterruptions.at(i), &actionsBeforeCatching.at(i), nullptr);
}

bool InterruptionCatcher::take() { return wasInterrupted.exchange(false); }

void replaceProcess(const Path& program, const std::vector<std::string>& arguments) {
  ::execv(program.c_str(), argumentVector(program, arguments).data());
  failToRun(errno, program);
}

void lowerThreadPriority(Urgency urgency) {
  // On Linux this is a property of the thread, not of the process.
  const int niceness = urgency == Urgency::Awaited ? 4 : 12;
  ::setpriority(PRIO_PROCESS, 0, std::max(::getpriority(PRIO_PROCESS, 0), niceness));
}

int processId() { return ::getpid(); }

bool hasEnded(int process) { return ::kill(process, 0) != 0 && errno == ESRCH; }

std::string hostName() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

bool isExecutable(const Path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) && ::access(path.c_str(), X_OK) == 0;
}

std::optional<Path> findProgram(const std::string& name) {
  for (const Path& folder : name.find('/') == std::string::npos ? searchPath() : std::vector<Path>(1)) {
    if (isExecutable(folder / name)) return folder / name;
  }
  return std::nullopt;
}

bool hasDisplay() {
  return environmentVariable("DISPLAY") || environmentVariable("WAYLAND_DISPLAY") ||
         environmentVariable("QT_QPA_PLATFORM");
}

std::string shellQuoted(const std::string& word) {
  const auto isPlain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_-+=./:,@%").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, isPlain)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

}  // namespace warpline
