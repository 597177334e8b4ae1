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
#include <fstream>
#include <map>
#include <sstream>
#include <system_error>

#include "timeline/platform/folders.h"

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

ChildProcess::ChildProcess(const Path& program, const std::vector<std::string>& arguments) {
  std::signal(SIGCHLD, SIG_DFL);  // If it is ignored, no exit status is kept.
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) failToRun(errno, program);
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  ::posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
  // It stays in this process group, so that Ctrl+C reaches it.
  const int code =
      ::posix_spawn(&id_, program.c_str(), &actions, nullptr, argumentVector(program, arguments).data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  ::close(ends[1]);
  if (code != 0) {
    ::close(ends[0]);
    failToRun(code, program);
  }
  pipe_ = ends[0];
}

ChildProcess::~ChildProcess() {
  if (id_ > 0) {
    // A launcher script's children must end with it.
    for (const RunningProcess& process : descendantsOf(id_)) ::kill(process.id, SIGKILL);
    ::kill(id_, SIGKILL);
    ::waitpid(id_, nullptr, 0);
  }
  ::close(pipe_);
}

std::optional<int> ChildProcess::poll(std::chrono::milliseconds timeout, std::string& output) {
  pollfd waiting{pipe_, POLLIN, 0};
  if (::poll(&waiting, 1, static_cast<int>(timeout.count())) > 0) {
    std::array<char, 4096> buffer{};
    const ssize_t count = ::read(pipe_, buffer.data(), buffer.size());
    if (count > 0) {
      output.append(buffer.data(), static_cast<std::size_t>(count));
      return std::nullopt;
    }
    ::poll(nullptr, 0, 1);  // The pipe closes a moment before the program ends.
  }
  int status = 0;
  if (::waitpid(id_, &status, WNOHANG) != id_) return std::nullopt;
  id_ = 0;
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

std::vector<RunningProcess> descendantsOf(int root) {
  std::multimap<int, RunningProcess> children;
  std::error_code ignored;
  for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    RunningProcess process{std::atoi(entry.path().filename().c_str())};
    std::string line;
    if (process.id == 0 || !std::getline(std::ifstream(entry.path() / "stat"), line, '\0')) continue;
    // The name before these may hold anything.
    std::istringstream fields(line.substr(line.rfind(')') + 1));
    char state = 0;
    int parent = 0;
    int group = 0;
    if (fields >> state >> parent >> group >> process.session) children.emplace(parent, process);
  }
  std::vector<RunningProcess> found{{root}};
  for (std::size_t i = 0; i < found.size(); ++i) {
    while (const auto child = children.extract(found[i].id)) found.push_back(child.mapped());
  }
  found.erase(found.begin());
  return found;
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

std::string hostName() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

bool isExecutable(const Path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) && ::access(path.c_str(), X_OK) == 0;
}

bool standardInputIsTerminal() { return ::isatty(STDIN_FILENO) == 1; }

bool standardErrorIsTerminal() { return ::isatty(STDERR_FILENO) == 1; }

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
