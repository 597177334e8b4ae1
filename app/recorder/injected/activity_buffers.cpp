#include "app/recorder/injected/activity_buffers.h"

#include <sys/mman.h>

namespace warpline::injected {

std::uint8_t* ActivityBuffers::lend() {
  const std::scoped_lock lock(lending_);
  if (spare_.empty()) {
    void* pages = ::mmap(nullptr, kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) return nullptr;
    spare_.push_back(static_cast<std::uint8_t*>(pages));
  }
  std::uint8_t* buffer = inUse_.try_emplace(spare_.back()).first->first;
  spare_.pop_back();
  ++timesLent_;
  return buffer;
}

void ActivityBuffers::takeBack(std::uint8_t* buffer, std::size_t validBytes) {
  constexpr std::size_t kMostSpare = 16;
  const std::scoped_lock decoding(decoding_);
  std::unique_lock lending(lending_);
  const auto state = inUse_.extract(buffer);
  lending.unlock();
  if (state.empty()) return;
  for (CUpti_Activity* record = state.mapped().done; cupti_.nextRecord(buffer, validBytes, record);)
    decoder_.decode(*record);
  std::memset(buffer, 0, validBytes);
  lending.lock();
  if (spare_.size() < kMostSpare) return spare_.push_back(buffer);
  ::munmap(buffer, kBytes);
}

void ActivityBuffers::rescueOverdue() {
  // By the second flush nothing is being appended to a buffer any more.
  constexpr int kOverdue = 2;
  const std::scoped_lock decoding(decoding_);
  std::vector<std::pair<std::uint8_t*, BufferState*>> overdue;
  {
    const std::scoped_lock lending(lending_);
    for (auto& [buffer, state] : inUse_) {
      if (++state.flushes >= kOverdue) overdue.emplace_back(buffer, &state);
    }
  }
  for (const auto& [buffer, state] : overdue) {
    for (CUpti_Activity* record = state->done;
         cupti_.nextRecord(buffer, kBytes, record) && ActivityDecoder::isFinished(*record); state->done = record)
      decoder_.decode(*record);
  }
}

std::uint64_t ActivityBuffers::timesLent() {
  const std::scoped_lock lock(lending_);
  return timesLent_;
}

}  // namespace warpline::injected
