#include "timeline/platform/process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <system_error>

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

}  // namespace

struct ChildProcess::Running {
  int id = 0;
  int pipe = -1;
};

ChildProcess::ChildProcess(const Path& program, const std::vector<std::string>& arguments)
    : running_(std::make_unique<Running>()) {
  std::signal(SIGCHLD, SIG_DFL);  // If it is ignored, no exit status is kept.
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) failToRun(errno, program);
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  ::posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
  // It stays in this process group, so that Ctrl+C reaches it.
  const int code = ::posix_spawn(&running_->id, program.c_str(), &actions, nullptr,
                                 argumentVector(program, arguments).data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  ::close(ends[1]);
  if (code != 0) {
    ::close(ends[0]);
    failToRun(code, program);
  }
  running_->pipe = ends[0];
}

ChildProcess::~ChildProcess() {
  if (running_->id > 0) {
    // A launcher script's children must end with it.
    for (const RunningProcess& process : descendantsOf(running_->id)) ::kill(process.id, SIGKILL);
    ::kill(running_->id, SIGKILL);
    ::waitpid(running_->id, nullptr, 0);
  }
  ::close(running_->pipe);
}

std::optional<int> ChildProcess::poll(std::chrono::milliseconds timeout, std::string& output) {
  pollfd waiting{running_->pipe, POLLIN, 0};
  if (::poll(&waiting, 1, static_cast<int>(timeout.count())) > 0) {
    std::array<char, 4096> buffer{};
    const ssize_t count = ::read(running_->pipe, buffer.data(), buffer.size());
    if (count > 0) {
      output.append(buffer.data(), static_cast<std::size_t>(count));
      return std::nullopt;
    }
    ::poll(nullptr, 0, 1);  // The pipe closes a moment before the program ends.
  }
  int status = 0;
  if (::waitpid(running_->id, &status, WNOHANG) != running_->id) return std::nullopt;
  running_->id = 0;
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void replaceProcess(const Path& program, const std::vector<std::string>& arguments) {
  ::execv(program.c_str(), argumentVector(program, arguments).data());
  failToRun(errno, program);
}

void lowerThreadPriority() {
  // On Linux this is a property of the thread, not of the process.
  constexpr int kNiceness = 8;
  ::setpriority(PRIO_PROCESS, 0, std::max(::getpriority(PRIO_PROCESS, 0), kNiceness));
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
