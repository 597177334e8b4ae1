#include "timeline/platform/posix/supervised_program.h"

#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <system_error>

namespace warpline {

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

SupervisedProgram::SupervisedProgram(const std::vector<std::string>& command) {
  // Orphans then become this process's children, and so stay in sight.
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  std::signal(SIGCHLD, SIG_DFL);
  struct sigaction hangUp {};
  ::sigaction(SIGHUP, nullptr, &hangUp);
  ::sigemptyset(&watched_);
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM}) ::sigaddset(&watched_, signal);
  if (hangUp.sa_handler != SIG_IGN) ::sigaddset(&watched_, SIGHUP);  // It is under nohup.
  ::sigprocmask(SIG_BLOCK, &watched_, &maskBefore_);

  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(),
                         [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setsigmask(&attributes, &maskBefore_);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  const int code = ::posix_spawnp(&id_, words[0], nullptr, &attributes, words.data(), environ);
  ::posix_spawnattr_destroy(&attributes);
  if (code == 0) return;
  ::sigprocmask(SIG_SETMASK, &maskBefore_, nullptr);
  throw std::system_error(code, std::generic_category(), "Cannot run " + command[0]);
}

SupervisedProgram::~SupervisedProgram() {
  const timespec none{};
  while (::sigtimedwait(&watched_, nullptr, &none) > 0) {
  }
  ::sigprocmask(SIG_SETMASK, &maskBefore_, nullptr);
}

std::optional<SupervisedProgram::Interruption> SupervisedProgram::wait(std::chrono::milliseconds timeout) {
  const timespec limit{timeout.count() / 1000, timeout.count() % 1000 * 1'000'000};
  siginfo_t info{};
  const int signal = ::sigtimedwait(&watched_, &info, &limit);
  int status = 0;
  for (int ended = 0; (ended = ::waitpid(-1, &status, WNOHANG)) > 0;) {
    if (ended != id_) continue;
    fatalSignal_ = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    status_ = fatalSignal_ != 0 ? 128 + fatalSignal_ : WEXITSTATUS(status);
  }
  if (signal <= 0 || signal == SIGCHLD) return std::nullopt;
  return Interruption{signal, info.si_code == SI_KERNEL};
}

bool SupervisedProgram::isRunning() const {
  return !status_ || std::ranges::count(descendantsOf(::getpid()), ::getsid(0), &RunningProcess::session) > 0;
}

void SupervisedProgram::send(int signal) {
  for (const RunningProcess& process : descendantsOf(::getpid())) ::kill(process.id, signal);
}

}  // namespace warpline
