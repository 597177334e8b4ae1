#include "app/recorder/injected/stream_captures.h"

namespace warpline::injected {

void StreamCaptures::begin(std::uint32_t stream) {
  const std::scoped_lock lock(mutex_);
  streams_[stream] = stream;
  isAnyActive_ = true;
}

void StreamCaptures::end(std::uint32_t stream) {
  const std::scoped_lock lock(mutex_);
  const auto belongs = [stream](const auto& entry) { return entry.second == stream; };
  std::erase_if(streams_, belongs);
  std::erase_if(events_, belongs);
  isAnyActive_ = !streams_.empty();
}

bool StreamCaptures::recordEvent(const void* event, std::uint32_t stream) {
  if (!isAnyActive_) return false;
  const std::scoped_lock lock(mutex_);
  events_.erase(event);
  const auto capture = streams_.find(stream);
  if (capture != streams_.end()) events_[event] = capture->second;
  return capture != streams_.end();
}

bool StreamCaptures::waitForEvent(std::uint32_t stream, const void* event) {
  if (!isAnyActive_) return false;
  const std::scoped_lock lock(mutex_);
  if (const auto capture = events_.find(event); capture != events_.end()) streams_.emplace(stream, capture->second);
  return streams_.contains(stream);
}

}  // namespace warpline::injected
