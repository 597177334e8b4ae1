#include "app/recorder/injected/recorder.h"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <thread>
#include <utility>

#include "app/recorder/injected/guarded.h"
#include "app/recorder/injected/process_end.h"
#include "app/recorder/output_name.h"

namespace warpline::injected {
namespace {

std::atomic<Recorder*> theRecorder = nullptr;
std::atomic<bool> isBeingMade = false;

/// The sampler that the calling thread holds still while it forks.
thread_local HostSampler* heldSampler = nullptr;

void holdSamplerBeforeFork() {
  const Recorder* recorder = theRecorder;
  heldSampler = recorder == nullptr ? nullptr : recorder->sampler();
  if (heldSampler != nullptr) heldSampler->mutex().lock();
}

void releaseSamplerAfterFork() {
  if (heldSampler != nullptr) heldSampler->mutex().unlock();
}

void forgetInChild() {
  theRecorder = nullptr;
  isBeingMade = false;
}

std::optional<spool::Plan> readPlan(const std::string& folder) {
  const int file = ::open((folder + "/" + spool::kSettingsFile).c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return std::nullopt;
  std::string bytes(std::size_t{1} << 16, '\0');
  bytes.resize(static_cast<std::size_t>(std::max<ssize_t>(::read(file, bytes.data(), bytes.size()), 0)));
  ::close(file);
  return spool::Plan::parse(bytes);
}

std::int32_t rankOfProcess() {
  for (const char* name : {"RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID"}) {
    const char* value = std::getenv(name);
    if (value != nullptr && *value >= '0' && *value <= '9') return std::atoi(value);
  }
  return -1;
}

/// The thread takes none of the program's signals.
template <typename Work>
void startThread(Work work) {
  sigset_t all;
  sigset_t before;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  guarded([&] { std::thread([work] { guarded(work); }).detach(); });
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

}  // namespace

Recorder* Recorder::existing() { return theRecorder; }

Recorder* Recorder::get() {
  if (theRecorder != nullptr) return theRecorder;
  const char* folder = std::getenv(spool::kFolderVariable);
  std::optional<spool::Plan> plan = folder == nullptr ? std::nullopt : readPlan(folder);
  if (!plan) return nullptr;
  [[maybe_unused]] static const int kRegistered =
      ::pthread_atfork(holdSamplerBeforeFork, releaseSamplerAfterFork, forgetInChild);
  // No mutex, which a fork could leave locked.
  while (isBeingMade.exchange(true)) std::this_thread::yield();
  if (theRecorder == nullptr) theRecorder = guarded([&] { return new Recorder(folder, std::move(*plan)); });
  isBeingMade = false;
  return theRecorder;
}

Recorder::Recorder(std::string folder, spool::Plan plan)
    : pid_(::getpid()),
      folder_(std::move(folder)),
      plan_(std::move(plan)),
      // The time tells apart a process and the program that it becomes by exec.
      writer_(folder_ + "/" + std::to_string(now()) + "-" + std::to_string(::getpid()) + spool::kSpoolEnding),
      threadNames_(writer_),
      captureDepth_(plan_.settings.capture == spool::Capture::Always ? 1 : 0) {
  writer_.add(spool::Process{static_cast<std::uint32_t>(::getpid()), rankOfProcess()},
              {program_invocation_short_name, expandOutputName(plan_.pattern, plan_.host, ::getpid()).value_or("")});
}

void Recorder::startCuda() {
  if (wasStarted_.exchange(true) || !writer_.isOpen()) return;
  const PythonVersion python = findPython();
  if (!python.unknown.empty() &&
      ((plan_.settings.traced & spool::kStacks) != 0 || plan_.settings.hostSamplesPerSecond > 0))
    writer_.add(spool::Message{}, {"The stacks have no Python frames, since Warpline cannot read those of Python " +
                                   python.unknown + ". It knows 3.9 to 3.14, with the GIL."});
  try {
    session_ = new CuptiSession(plan_, writer_, stacks_, python.layout);
    session()->subscribe();
  } catch (const std::runtime_error& error) {
    return writer_.add(spool::Message{1}, {error.what()});
  }
  writer_.add(spool::CudaStarted{session()->library().version()}, {session()->library().path()});
  writer_.startBuffering();
  {
    const std::scoped_lock lock(switching_);
    isSubscribed_ = true;
  }
  followWindow();
  std::atexit([] {
    // In a forked child this is another recorder or none; flushing the parent's would hang.
    Recorder* recorder = existing();
    if (recorder == nullptr || !recorder->isSubscribed_) return;
    guarded([&] { recorder->finish(); });
    // CUPTI and the driver are taken down next, so the recorder's thread must not call them again.
    const std::scoped_lock lock(recorder->switching_);
    recorder->isSubscribed_ = false;
  });
  startThread([this] { keepCollecting(); });
  startSampling();
  const bool isHooked = callBeforeProcessEnds([] {
    if (Recorder* recorder = existing()) recorder->awaitLastSave();
  });
  if (!isHooked)
    writer_.add(spool::Message{0}, {"This system forbids watching for _exit and exec, which lose the last events."});
}

void Recorder::startSampling() {
  if (plan_.settings.hostSamplesPerSecond == 0) return;
  sampler_ = new HostSampler(writer_, stacks_, findPython().layout, plan_.settings.hostSamplesPerSecond);
  sampler()->watchThread(currentThread());
  startThread([this] { keepSampling(); });
}

void Recorder::watchCurrentThread() {
  thread_local bool isWatched = false;
  if (sampler() != nullptr && !std::exchange(isWatched, true)) sampler()->watchThread(currentThread());
}

void Recorder::keepSampling() {
  constexpr std::chrono::milliseconds kLook(5);
  ::pthread_setname_np(::pthread_self(), ThreadNames::kOwnThread);
  while (!isFinished_ && writer_.isOpen()) {
    if (isRecording()) {
      std::this_thread::sleep_for(sampler()->sample());
    } else {
      sampler()->pause();
      std::this_thread::sleep_for(kLook);
    }
  }
  sampler()->pause();
}

void Recorder::awaitLastSave() {
  constexpr std::chrono::milliseconds kLook(1);
  // The thread that ends the process may hold a lock that saving needs.
  constexpr std::chrono::seconds kLongestWait(10);
  // A child of vfork or posix_spawn sees its parent's recorder.
  if (::getpid() != pid_ || !isSubscribed_) return;
  isLastSaveWanted_ = true;
  const auto giveUp = std::chrono::steady_clock::now() + kLongestWait;
  while (isLastSaveWanted_ && !isFinished_ && std::chrono::steady_clock::now() < giveUp)
    std::this_thread::sleep_for(kLook);
}

bool Recorder::isRecording() const {
  const spool::Settings& settings = plan_.settings;
  return captureDepth_ > 0 && !isFinished_ && (settings.delay == 0 || now() >= settings.origin + settings.delay);
}

void Recorder::setCapturing(bool isCapturing) {
  captureDepth_ = isCapturing ? 1 : 0;
  followWindow();
}

void Recorder::changeCaptureDepth(int change) {
  captureDepth_ += change;
  followWindow();
}

void Recorder::followWindow() {
  const std::scoped_lock lock(switching_);
  if (const bool isOn = isRecording(); isSubscribed_ && std::exchange(isCuptiOn_, isOn) != isOn)
    session()->setRecording(isOn);
}

void Recorder::collect() {
  const std::scoped_lock lock(collecting_);
  if (isFinished_) return;
  if (session()->collect()) return writer_.flush();
  writer_.add(spool::Message{1}, {"Another profiler, such as PyTorch's, took over CUPTI. Run it with one at a time."});
  writer_.add(spool::End{now()});
  writer_.close();
  isFinished_ = true;
  // The kinds that are on are now the other's business.
  const std::scoped_lock switching(switching_);
  isSubscribed_ = false;
}

void Recorder::keepCollecting() {
  constexpr std::chrono::milliseconds kTick(50);
  constexpr unsigned kTicksToCollect = 4;
  constexpr unsigned kTicksToName = 20;
  ::pthread_setname_np(::pthread_self(), ThreadNames::kOwnThread);
  const std::string stop = folder_ + "/" + spool::kStopFile;
  for (unsigned tick = 0; !isFinished_ && writer_.isOpen() && ::access(stop.c_str(), F_OK) != 0; ++tick) {
    std::this_thread::sleep_for(kTick);
    if (isLastSaveWanted_) {
      const std::scoped_lock lock(collecting_);
      if (!isFinished_) saveAll();
      isLastSaveWanted_ = false;
    }
    followWindow();
    if (const std::scoped_lock lock(switching_); isSubscribed_) session()->thinOutStacks();
    if (tick % kTicksToName == kTicksToCollect - 1) threadNames_.noteAll();
    if (tick % kTicksToCollect == kTicksToCollect - 1) collect();
  }
  if (isFinished_) return;
  // The program goes on, and should no longer pay for the recording.
  finish();
  followWindow();
}

void Recorder::saveAll() {
  threadNames_.noteAll();
  if (sampler() != nullptr) sampler()->pause();
  if (session() != nullptr) session()->collectAll();
  writer_.add(spool::End{now()});
  writer_.flush();
}

void Recorder::finish() {
  const std::scoped_lock lock(collecting_);
  if (isFinished_) return;
  saveAll();
  writer_.close();
  isFinished_ = true;
}

}  // namespace warpline::injected

/// The driver calls this when CUDA starts, because CUDA_INJECTION64_PATH names this library.
extern "C" int InitializeInjection() {  // NOLINT(readability-identifier-naming): CUDA's name
  warpline::injected::guarded([] {
    if (auto* recorder = warpline::injected::Recorder::get()) recorder->startCuda();
  });
  return 1;
}
