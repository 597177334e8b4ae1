#include "timeline/platform/unfinished.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <mutex>
#include <random>
#include <set>
#include <thread>

namespace warpline {
namespace {

constexpr std::string_view kUnfinishedEnding = ".part";
constexpr std::array kEndingSignals{SIGINT, SIGTERM, SIGHUP};

/// A signal handler may do next to nothing, so it only wakes a thread that cleans up. Signals belong to the whole
/// process, and so does this.
class SignalCleaner {
 public:
  /// It is never destroyed, since its thread may outlive main().
  static SignalCleaner& instance() {
    static auto* const kCleaner = new SignalCleaner;
    return *kCleaner;
  }

  void add(const Path& path) {
    const std::scoped_lock lock(mutex_);
    paths_.insert(path);
  }

  void remove(const Path& path) {
    const std::scoped_lock lock(mutex_);
    paths_.erase(path);
  }

 private:
  SignalCleaner() {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) return;
    wakeUp = ends[1];
    // The thread takes no signals, so that others can still wait for them.
    sigset_t all;
    sigset_t before;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_SETMASK, &all, &before);
    std::thread([this, source = ends[0]] { cleanUpOnSignal(source); }).detach();
    ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
    for (const int signal : kEndingSignals) {
      struct sigaction action {};
      ::sigaction(signal, nullptr, &action);
      if (action.sa_handler != SIG_DFL) continue;
      action.sa_handler = [](int caught) {
        [[maybe_unused]] const ssize_t written = ::write(wakeUp, &caught, sizeof caught);
      };
      action.sa_flags = SA_RESTART;
      ::sigaction(signal, &action, nullptr);
    }
  }

  void cleanUpOnSignal(int source) {
    int signal = 0;
    if (::read(source, &signal, sizeof signal) != sizeof signal) return;
    // It stays locked, so that no thread begins another file or reports the loss of its own.
    mutex_.lock();
    std::error_code ignored;
    for (const Path& path : paths_) std::filesystem::remove_all(path, ignored);
    std::signal(signal, SIG_DFL);
    sigset_t caught;
    ::sigemptyset(&caught);
    ::sigaddset(&caught, signal);
    ::pthread_sigmask(SIG_UNBLOCK, &caught, nullptr);
    std::raise(signal);
  }

  static inline int wakeUp = -1;
  std::mutex mutex_;
  std::set<Path> paths_;
};

}  // namespace

UnfinishedPath::UnfinishedPath(const Path& target) : path_(unfinishedName(target)) {
  SignalCleaner::instance().add(path_);
}

UnfinishedPath::~UnfinishedPath() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
  SignalCleaner::instance().remove(path_);
}

Path unfinishedName(const Path& target) {
  // The random part keeps apart machines that share a folder.
  return target.string() + "." + std::to_string(::getpid()) + "-" + std::to_string(std::random_device()()) +
         std::string(kUnfinishedEnding);
}

std::vector<Leftover> leftoversIn(const Path& folder) {
  std::vector<Leftover> found;
  std::error_code ignored;
  for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(folder, ignored)) {
    const Path stem = entry.path().stem();
    const std::string mark = stem.extension().string();
    if (entry.path().extension() != kUnfinishedEnding || mark.empty() ||
        mark.find_first_not_of("-0123456789", 1) != std::string::npos)
      continue;
    int process = 0;
    const char* end = std::from_chars(mark.data() + 1, mark.data() + mark.size(), process).ptr;
    if (process > 0 && *end == '-' && ::kill(process, 0) != 0 && errno == ESRCH)
      found.push_back({entry.path(), stem.stem().string()});
  }
  return found;
}

}  // namespace warpline
