#include "timeline/platform/background_input.h"

#include <condition_variable>
#include <mutex>
#include <system_error>
#include <thread>

#include "timeline/platform/file.h"

namespace warpline {

struct BackgroundInput::Shared {
  std::mutex mutex;
  std::condition_variable changed;
  std::string bytes;
  bool hasEnded = false;

  void readAll(File& input) {
    // A read waits until its buffer is full, and requests are short, so the buffer is one byte.
    for (char byte = 0; input.read({&byte, 1}) > 0;) {
      const std::scoped_lock lock(mutex);
      bytes += byte;
      changed.notify_one();
    }
  }
};

BackgroundInput::BackgroundInput() : shared_(std::make_shared<Shared>()) {
  std::thread([shared = shared_, input = File::standardInput()]() mutable {
    try {
      shared->readAll(input);
    } catch (const std::system_error&) {
      // An input that cannot be read has ended.
    }
    const std::scoped_lock lock(shared->mutex);
    shared->hasEnded = true;
    shared->changed.notify_one();
  }).detach();
}

bool BackgroundInput::poll(std::chrono::milliseconds timeout, std::string& received) {
  std::unique_lock lock(shared_->mutex);
  shared_->changed.wait_for(lock, timeout, [this] { return shared_->hasEnded || !shared_->bytes.empty(); });
  if (shared_->bytes.empty()) return !shared_->hasEnded;
  received += shared_->bytes;
  shared_->bytes.clear();
  return true;
}

}  // namespace warpline
