#include "app/recorder/injected/process_memory.h"

#include <sys/uio.h>

#include <algorithm>
#include <bit>

#include "app/recorder/injected/thread_names.h"

namespace warpline::injected {

std::size_t copySafely(Address from, std::span<std::byte> to) {
  const iovec target{to.data(), to.size()};
  const iovec source{std::bit_cast<void*>(from), to.size()};
  // The id of this thread stands for the process even when its first thread has ended.
  const auto thread = static_cast<pid_t>(currentThread());
  return static_cast<std::size_t>(std::max<ssize_t>(::process_vm_readv(thread, &target, 1, &source, 1, 0), 0));
}

void CopiedMemory::copy(Address from, std::span<std::byte> to) {
  while (!to.empty()) {
    const std::size_t offset = from % blockBytes_;
    const auto [entry, isNew] = positions_.try_emplace(from - offset);
    std::optional<std::size_t>& position = entry->second;
    if (isNew) {
      blocks_.resize(blocks_.size() + blockBytes_);
      if (copySafely(entry->first, std::span(blocks_).last(blockBytes_)) == blockBytes_)
        position = blocks_.size() - blockBytes_;
    }
    if (!position) {
      std::ranges::fill(to, std::byte());
      hasFailed_ = true;
      return;
    }
    const std::size_t count = std::min(to.size(), blockBytes_ - offset);
    std::memcpy(to.data(), &blocks_[*position + offset], count);
    to = to.subspan(count);
    from += count;
  }
}

void CopiedMemory::forget() {
  positions_.clear();
  blocks_.clear();
  hasFailed_ = false;
}

}  // namespace warpline::injected
