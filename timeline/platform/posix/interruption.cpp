#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <thread>

#include "timeline/platform/unfinished.h"

namespace warpline {
namespace {

/// A signal handler may do next to nothing, so it only writes here, which wakes a thread that cleans up.
int wakeUp = -1;

void cleanUpOnSignal(int source, void (*cleanUp)()) {
  int signal = 0;
  if (::read(source, &signal, sizeof signal) != sizeof signal) return;
  cleanUp();
  std::signal(signal, SIG_DFL);
  sigset_t caught;
  ::sigemptyset(&caught);
  ::sigaddset(&caught, signal);
  ::pthread_sigmask(SIG_UNBLOCK, &caught, nullptr);
  std::raise(signal);
}

}  // namespace

void callBeforeInterruption(void (*cleanUp)()) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) return;
  wakeUp = ends[1];
  // The thread takes no signals, so that others can still wait for them.
  sigset_t all;
  sigset_t before;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  std::thread(cleanUpOnSignal, ends[0], cleanUp).detach();
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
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

}  // namespace warpline
