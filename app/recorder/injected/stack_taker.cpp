#include "app/recorder/injected/stack_taker.h"

#include <dlfcn.h>
#include <execinfo.h>

#include <algorithm>
#include <array>
#include <utility>

#include "timeline/names/call_kind.h"

namespace warpline::injected {
namespace {

using Unwind = int(void**, int);

/// libunwind is twenty times as fast as the C library. It is loaded apart from all else, or it would take over the
/// program's exceptions.
Unwind* fastestUnwinder() {
  void* library = ::dlopen("libunwind.so.8", RTLD_NOW | RTLD_LOCAL);
  return library == nullptr ? &::backtrace : findFunction<Unwind>(library, "unw_backtrace");
}

}  // namespace

StackTaker::StackTaker(SpoolWriter& writer, StackTable& table, const PythonLayout* python)
    : writer_(writer), table_(table), unwind_(fastestUnwinder()) {
  if (python != nullptr) python_.emplace(*python);
  if (unwind_ == &::backtrace)
    writer_.add(spool::Message{}, {"Stacks slow the program more than they need to. Install libunwind (libunwind8)."});
  // The first call loads what it needs.
  void* first = nullptr;
  unwind_(&first, 1);
}

void StackTaker::listen(const Subscription& subscription) {
  subscription_.emplace(subscription);
  subscription.cupti.forEachCall(CUPTI_CB_DOMAIN_DRIVER_API, [&](CUpti_CallbackId id, std::string_view name) {
    wanted_[id] = callKindOf(name) <= CallKind::Allocation || blockingOf(name) == Blocking::StreamForEvent;
    if (wanted_[id]) subscription.listenTo(CUPTI_CB_DOMAIN_DRIVER_API, id);
    if (name.starts_with("cuLaunchKernel")) launches_.push_back(id);
  });
}

void StackTaker::thinOutLaunches() {
  constexpr std::uint64_t kCallsUntilKnown = 2000;
  constexpr int kIntervalsOff = 9;
  const bool wasOff = intervalsOff_ > 0;
  if (!isOn_ || callsSinceNew_ < kCallsUntilKnown) {
    intervalsOff_ = 0;
  } else {
    intervalsOff_ = wasOff ? intervalsOff_ - 1 : kIntervalsOff;
  }
  if (!subscription_ || wasOff == (intervalsOff_ > 0)) return;
  for (const CUpti_CallbackId id : launches_)
    subscription_->cupti.call("cuptiEnableCallback", wasOff ? 1U : 0U, subscription_->handle,
                              CUPTI_CB_DOMAIN_DRIVER_API, id);
}

void StackTaker::onDriverCall(CUpti_CallbackId id, const CUpti_CallbackData& call) {
  if (call.callbackSite == CUPTI_API_ENTER && id < kMostCallIds && wanted_[id] && isOn_)
    writer_.add(spool::CallStack{call.correlationId, take()});
}

spool::Stacks StackTaker::take() {
  // Unwinding is half of what a stack costs. Under Python, this reaches past the code that has called CUDA, and what
  // lies further out is a framework's dispatcher and the interpreter.
  constexpr int kMostUnderPython = 20;
  // To ask for changes among the modules takes the loader's lock, so for known stacks it is done only now and then.
  constexpr std::uint32_t kCallsBetweenLooks = 64;
  StableMemory memory;
  std::array<void*, 128> room;
  std::array<PythonFrames::Frame, PythonFrames::kMostFrames> pythonRoom;
  std::span<const PythonFrames::Frame> frames;
  if (python_) frames = python_->take(memory, python_->ownState(), pythonRoom).value_or(frames);
  const int depth = unwind_(room.data(), frames.empty() ? static_cast<int>(room.size()) : kMostUnderPython);
  const std::span<void* const> addresses(room.data(), static_cast<std::size_t>(std::max(depth, 0)));
  std::uint64_t hash = 1;
  for (const void* address : addresses) hash = mixed(hash, addressOf(address));
  for (const PythonFrames::Frame& frame : frames) hash = mixed(hash, frame);

  std::unique_lock lock(mutex_);
  auto known = known_.find(hash);
  if (known == known_.end()) callsSinceNew_ = 0;
  if (callsSinceNew_++ % kCallsBetweenLooks == 0) {
    lock.unlock();
    const std::uint64_t modules = table_.followModules();
    const auto placeOf = [&](const PythonFrames::Frame& frame) { return python_->placeOf(memory, frame); };
    const spool::Stacks stacks{table_.idOf(addresses), table_.idOf(frames, placeOf)};
    lock.lock();
    // Other code may now lie at the old addresses.
    if (std::exchange(modules_, modules) != modules) known_.clear();
    known = known_.insert_or_assign(hash, stacks).first;
  }
  if (frames.empty()) return {known->second.native, lastPython_, 1};
  lastPython_ = known->second.python;
  return known->second;
}

}  // namespace warpline::injected
