// A library for Python programs to call, as PyTorch calls CUDA: without the GIL.

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <string>

#include "app/recorder/injected/python_frames.h"
#include "app/recorder/injected/recorder.h"

using namespace warpline::injected;

extern "C" const char* describeFrames() {
  static const PythonFrames kPython(*findPython().layout);
  thread_local std::string text;
  text.clear();
  StableMemory memory;
  std::array<PythonFrames::Frame, PythonFrames::kMostFrames> room{};
  for (const PythonFrames::Frame& frame :
       kPython.take(memory, kPython.ownState(), room).value_or(std::span<const PythonFrames::Frame>())) {
    const PythonFrames::Place place = kPython.placeOf(memory, frame);
    if (place.line > 0) text += place.file + ":" + std::to_string(place.line) + ":" + place.function + "\n";
  }
  return text.c_str();
}

/// Refuses perf_event_open to this thread and those that it starts, as a container does by default.
extern "C" int forbidPerf() {
  std::array<sock_filter, 4> filter{
      {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
       BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)}};
  const sock_fprog program{filter.size(), filter.data()};
  return ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) | ::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
}

/// Samples the host as the recorder does once CUDA has started. The last samples are saved after Python has ended.
extern "C" void startSampling() {
  Recorder::get()->startSampling();
  std::atexit([] {
    if (Recorder* recorder = Recorder::existing()) recorder->finish();
  });
}

extern "C" void watchThread() { Recorder::get()->watchCurrentThread(); }

/// Computes for that much of the thread's own time.
extern "C" void* spinNatively(void* milliseconds) {
  const auto cpuTime = [] {
    timespec time{};
    ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  };
  watchThread();
  const auto until = cpuTime() + std::chrono::milliseconds(addressOf(milliseconds));
  [[maybe_unused]] volatile int lastTurn = 0;
  while (cpuTime() < until) {
    for (int turn = 0; turn < 100'000; ++turn) lastTurn = turn;
  }
  return nullptr;
}

extern "C" [[gnu::noinline]] void napInFrame() {
  constexpr std::chrono::microseconds kNap(50'000);
  ::usleep(kNap.count());
}

/// This file is built with frame pointers, as some systems build all their libraries.
extern "C" void* napNatively(void* /*unused*/) {
  watchThread();
  napInFrame();
  return nullptr;
}
