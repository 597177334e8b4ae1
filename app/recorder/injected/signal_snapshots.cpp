// A signal that reaches a sleeping thread makes calls such as poll() fail with EINTR. From Linux 5.10, a timer of CPU
// time sends its signal only as its thread returns to user code, so no call is ever cut short. The timer is set for one
// shot at a time, and only while the thread takes the signal, so that one stays pending only if it falls due just after
// the thread has blocked it.

#include <sys/utsname.h>
#include <ucontext.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <ctime>

#include "app/recorder/injected/stack_snapshot.h"
#include "app/recorder/injected/thread_status.h"

namespace warpline::injected {
namespace {

/// Its default is to be ignored, so it does no harm after an exec, or after the program has reset all handlers.
constexpr int kSampleSignal = SIGURG;

/// Where a handler leaves its snapshot. Slots are never freed, since a signal may come after its timer has gone.
struct SignalSlot {
  enum class State : std::uint8_t { Free, Wanted, Writing, Written };
  std::atomic<State> state = State::Free;
  StackSnapshot snapshot;
};

constexpr std::size_t kMostSlots = 64;
std::atomic<SignalSlot*> signalSlots = nullptr;

void onSampleSignal(int /*signal*/, siginfo_t* info, void* context) {
  const auto number = static_cast<std::size_t>(info->si_value.sival_int);
  if (info->si_code != SI_TIMER || number >= kMostSlots) return;
  SignalSlot& slot = signalSlots.load()[number];
  if (auto wanted = SignalSlot::State::Wanted; !slot.state.compare_exchange_strong(wanted, SignalSlot::State::Writing))
    return;
  const int error = errno;
  const mcontext_t& machine = static_cast<const ucontext_t*>(context)->uc_mcontext;
  StackSnapshot& snapshot = slot.snapshot;
#if defined(__x86_64__)
  snapshot.instruction = static_cast<Address>(machine.gregs[REG_RIP]);
  snapshot.stackPointer = static_cast<Address>(machine.gregs[REG_RSP]);
  snapshot.framePointer = static_cast<Address>(machine.gregs[REG_RBP]);
#else
  snapshot.instruction = machine.pc;
  snapshot.stackPointer = machine.sp;
  snapshot.framePointer = machine.regs[29];
#endif
  snapshot.time = std::chrono::steady_clock::now();
  snapshot.size = copySafely(snapshot.stackPointer, snapshot.stack);
  slot.state = SignalSlot::State::Written;
  errno = error;
}

bool hasOwnHandler() {
  struct sigaction current {};
  return ::sigaction(kSampleSignal, nullptr, &current) == 0 && current.sa_sigaction == onSampleSignal;
}

bool installHandler() {
  utsname system{};
  ::uname(&system);
  char* rest = nullptr;
  const long major = std::strtol(system.release, &rest, 10);
  if (std::pair(major, std::strtol(rest + 1, nullptr, 10)) < std::pair(5L, 10L)) return false;
  struct sigaction action {};
  if (::sigaction(kSampleSignal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) return false;
  signalSlots = new SignalSlot[kMostSlots];
  action.sa_sigaction = onSampleSignal;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  return ::sigaction(kSampleSignal, &action, nullptr) == 0;
}

class SignalSnapshots final : public SnapshotSource {
 public:
  SignalSnapshots(std::uint32_t thread, timer_t timer, SignalSlot& slot) : thread_(thread), timer_(timer), slot_(slot) {
    slot_.state = SignalSlot::State::Wanted;
  }
  SignalSnapshots(const SignalSnapshots&) = delete;
  SignalSnapshots& operator=(const SignalSnapshots&) = delete;
  ~SignalSnapshots() override {
    ::timer_delete(timer_);
    // A slot that a handler is filling is given up.
    SignalSlot::State seen = slot_.state;
    if (seen != SignalSlot::State::Writing) slot_.state.compare_exchange_strong(seen, SignalSlot::State::Free);
  }

  bool take(StackSnapshot& snapshot) override {
    const SignalSlot::State seen = slot_.state;
    if (seen == SignalSlot::State::Writing) return false;
    if (seen == SignalSlot::State::Written) {
      snapshot = slot_.snapshot;
      slot_.state = SignalSlot::State::Wanted;
    }
    // A timer that is due at once would be served by this thread, which might wake the other.
    constexpr long kDelayNs = 100'000;
    const bool isSafe = hasOwnHandler() && !blocksSignal(thread_, kSampleSignal);
    if (!isSafe || !isArmed_ || seen == SignalSlot::State::Written) {
      const itimerspec shot{.it_value = {.tv_nsec = isSafe ? kDelayNs : 0}};
      ::timer_settime(timer_, 0, &shot, nullptr);
      isArmed_ = isSafe;
    }
    return seen == SignalSlot::State::Written;
  }

  /// Timers of CPU time are looked at with the kernel's tick, which may come as seldom as every 10 ms.
  [[nodiscard]] std::chrono::nanoseconds longestPause() const override { return std::chrono::milliseconds(25); }

 private:
  std::uint32_t thread_;
  timer_t timer_;
  SignalSlot& slot_;
  bool isArmed_ = false;
};

}  // namespace

std::unique_ptr<SnapshotSource> snapshotsBySignal(std::uint32_t thread) {
  static const bool kIsInstalled = installHandler();
  if (!kIsInstalled) return nullptr;
  const std::span slots(signalSlots.load(), kMostSlots);
  const auto slot =
      std::ranges::find_if(slots, [](const SignalSlot& one) { return one.state == SignalSlot::State::Free; });
  if (slot == slots.end()) return nullptr;
  sigevent event{};
  event.sigev_value.sival_int = static_cast<int>(slot - slots.begin());
  event.sigev_signo = kSampleSignal;
  event.sigev_notify = SIGEV_THREAD_ID;
  event._sigev_un._tid = static_cast<pid_t>(thread);
  // This is how the kernel numbers the clock of a thread's CPU time.
  const auto clock = static_cast<clockid_t>(~thread << 3 | 6);
  timer_t timer{};
  if (::timer_create(clock, &event, &timer) != 0) return nullptr;
  return std::make_unique<SignalSnapshots>(thread, timer, *slot);
}

}  // namespace warpline::injected
