#include "app/recorder/injected/host_sampler.h"

#include <algorithm>
#include <utility>

#include "app/recorder/injected/clock.h"

namespace warpline::injected {

HostSampler::HostSampler(SpoolWriter& writer, StackTable& table, const PythonLayout* python,
                         std::uint32_t samplesPerSecond)
    : writer_(writer),
      table_(table),
      period_(std::chrono::nanoseconds(std::chrono::seconds(1)) / samplesPerSecond),
      unwinder_(SnapshotUnwinder::load()),
      random_(static_cast<std::minstd_rand::result_type>(now())) {
  if (python != nullptr) {
    pythonFrames_.emplace(*python);
    pythonThreads_.emplace(*python);
  }
  if (!unwinder_)
    writer_.add(spool::Message{}, {"The host samples have no native frames. Install libunwind (libunwind8)."});
}

void HostSampler::watchThread(std::uint32_t thread) {
  const std::scoped_lock lock(watching_);
  newlyWatched_.push_back(thread);
}

std::chrono::nanoseconds HostSampler::sample() {
  const auto start = std::chrono::steady_clock::now();
  const std::scoped_lock lock(mutex_);
  {
    const std::scoped_lock watching(watching_);
    for (const std::uint32_t id : std::exchange(newlyWatched_, {})) threads_[id].isWatched = unwinder_ != nullptr;
  }
  memory_.forget();
  std::map<std::uint32_t, PythonThreads::Thread> inPython;
  std::uint32_t gilHolder = 0;
  if (pythonThreads_) {
    for (const PythonThreads::Thread& thread : pythonThreads_->list(memory_)) {
      // The state of a thread that is starting still has the id of the one that starts it, and comes earlier.
      inPython[thread.id] = thread;
      threads_.try_emplace(thread.id);
      if (thread.holdsGil) gilHolder = thread.id;
    }
  }
  for (auto entry = threads_.begin(); entry != threads_.end();) {
    auto& [id, thread] = *entry;
    if ((thread.isWatched || inPython.contains(id)) && sampleThread(id, thread, inPython[id], gilHolder)) {
      ++entry;
    } else {
      close(thread);
      entry = threads_.erase(entry);
    }
  }
  // An even pace could keep in step with the program's loop. With many threads, sampling gets a fifth of a CPU at most.
  const std::chrono::nanoseconds spent = std::chrono::steady_clock::now() - start;
  const std::chrono::nanoseconds wait(
      std::uniform_int_distribution<std::int64_t>(period_.count() / 2, period_.count() * 3 / 2)(random_));
  return std::clamp<std::chrono::nanoseconds>(spent * 4, std::max(wait - spent, wait / 2), wait * 10);
}

bool HostSampler::sampleThread(std::uint32_t id, Thread& thread, const PythonThreads::Thread& inPython,
                               std::uint32_t gilHolder) {
  Sample sample{now()};
  const std::optional<ThreadStatus> status = statusOfThread(id);
  if (!status) return false;
  if (!addPythonStack(inPython.state, sample)) return true;
  spool::HostStretch next{.thread = id};
  if (status->isRunning) {
    if (thread.isWatched && !addRunningStack(id, thread, sample)) return true;
    next.activity = inPython.collectsGarbage ? ThreadActivity::CollectingGarbage : ThreadActivity::Running;
  } else {
    // Its snapshot is out of date, but a source must notice a thread that blocks signals and then sleeps.
    if (thread.source) static_cast<void>(thread.source->take(snapshot_));
    if (thread.isWatched && sample.python == 0 && status->stackPointer != 0)
      addSleepingStack(id, thread, *status, sample);
    next.activity = status->isReading ? ThreadActivity::Reading : ThreadActivity::Asleep;
    if (pythonThreads_ && pythonThreads_->isGil(status->futex)) {
      next.activity = ThreadActivity::WaitingForGil;
      next.gilHolder = gilHolder == id ? 0 : gilHolder;
    }
  }
  next.stacks = {sample.native, sample.python};
  thread.status = *status;
  add(thread, next, sample.time);
  return true;
}

bool HostSampler::addPythonStack(Address state, Sample& sample) {
  if (!pythonFrames_) return true;
  std::array<PythonFrames::Frame, PythonFrames::kMostFrames> room;
  memory_.clearFailure();
  auto frames = pythonFrames_->take(memory_, state, room);
  if (state != 0 && (!frames || frames->empty())) {
    // The thread may have moved on between the copies of two blocks.
    memory_.forget();
    frames = pythonFrames_->take(memory_, state, room);
  }
  if (!frames) return false;
  sample.python =
      table_.idOf(*frames, [this](const PythonFrames::Frame& frame) { return pythonFrames_->placeOf(memory_, frame); });
  return true;
}

bool HostSampler::addRunningStack(std::uint32_t id, Thread& thread, Sample& sample) {
  // To follow a thread costs more than one that ends at once is worth.
  if (++thread.timesRunning == 2) {
    // Each snapshot interrupts the thread. Under Python, they only tell what a long call is busy with.
    constexpr int kSlowerUnderPython = 4;
    thread.source = snapshotsByPerf(id, sample.python == 0 ? period_ : period_ * kSlowerUnderPython);
    if (!thread.source) thread.source = snapshotsBySignal(id);
    if (!thread.source && statusOfThread(id) && !std::exchange(hasWarned_, true))
      writer_.add(spool::Message{}, {"Host samples lack native frames. Those need either perf_event_open, or Linux "
                                     "5.10 and a program that does not use SIGURG."});
  }
  thread.timesRunning = std::min(thread.timesRunning, 2);
  if (!thread.source) return true;
  const bool isNew = thread.source->take(snapshot_);
  if (sample.python != 0) {
    // A new snapshot is older than the Python frames, so it belongs to them only if they have stayed the same.
    if (sample.python == thread.open.stacks.python && thread.status.isRunning)
      sample.native = isNew ? unwindSnapshot(true) : thread.open.stacks.native;
    return true;
  }
  if (!isNew) return sample.time - thread.sampledAt > thread.source->longestPause().count();
  sample.time -= std::chrono::nanoseconds(std::chrono::steady_clock::now() - snapshot_.time).count();
  if (sample.time <= thread.sampledAt) return false;
  sample.native = unwindSnapshot(false);
  return true;
}

/// The stack of a sleeping thread holds still, so it can be copied from here.
void HostSampler::addSleepingStack(std::uint32_t id, const Thread& thread, const ThreadStatus& status, Sample& sample) {
  if (status == thread.status) {
    sample.native = thread.open.stacks.native;
    return;
  }
  snapshot_.instruction = status.instruction;
  snapshot_.stackPointer = status.stackPointer;
  snapshot_.framePointer = 0;
  snapshot_.size = copySafely(status.stackPointer, snapshot_.stack);
  if (statusOfThread(id) == status) sample.native = unwindSnapshot(false);
}

std::uint32_t HostSampler::unwindSnapshot(bool isUnderPython) {
  constexpr std::size_t kMostUnderPython = 32;
  if (const std::uint64_t modules = table_.followModules(); std::exchange(modules_, modules) != modules)
    unwinder_->forgetCode();
  std::array<void*, 128> room;
  return table_.idOf(
      unwinder_->unwind(snapshot_, std::span(room).first(isUnderPython ? kMostUnderPython : room.size())));
}

/// A sample stands for the time that is nearer to it than to any other.
void HostSampler::add(Thread& thread, spool::HostStretch next, std::int64_t time) {
  // A program that is killed loses no more than this of a long stretch.
  constexpr std::int64_t kLongestOpenNs = 1'000'000'000;
  spool::HostStretch& open = thread.open;
  const bool isAlike = open.start != 0 && open.stacks == next.stacks && open.activity == next.activity &&
                       open.gilHolder == next.gilHolder;
  if (!isAlike || time - open.start > kLongestOpenNs) {
    next.start = open.start == 0 ? time : thread.sampledAt + (time - thread.sampledAt) / 2;
    thread.sampledAt = next.start;
    close(thread);
    open = next;
  }
  thread.sampledAt = time;
}

void HostSampler::close(Thread& thread) {
  thread.open.end = thread.sampledAt;
  if (thread.open.start != 0 && thread.open.end > thread.open.start) writer_.add(thread.open);
  thread.open.start = 0;
}

void HostSampler::pause() {
  const std::scoped_lock lock(mutex_);
  for (auto& [id, thread] : threads_) {
    close(thread);
    thread = {.isWatched = thread.isWatched};
  }
}

}  // namespace warpline::injected
