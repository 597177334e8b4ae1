#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

namespace warpline::injected {

using Address = std::uintptr_t;

/// Reads memory that cannot change or go away meanwhile, such as the frames of the calling thread.
struct StableMemory {
  static void copy(Address from, std::span<std::byte> to) {
    std::memcpy(to.data(), reinterpret_cast<const void*>(from), to.size());  // NOLINT(performance-no-int-to-ptr)
  }
  [[nodiscard]] static constexpr bool hasFailed() { return false; }
};

/// Copies memory of this process through the kernel, which reports a bad address where a plain read would crash. It
/// returns the number of bytes that were there.
[[nodiscard]] std::size_t copySafely(Address from, std::span<std::byte> to);

/// Reads memory that other threads may change or free. Each block is copied once, and kept until forget().
class CopiedMemory {
 public:
  /// `blockBytes` is a power of two, up to the size of a page. A thread loses from its cache all that is copied, so
  /// small blocks suit memory that is being written.
  explicit CopiedMemory(std::size_t blockBytes = 256) : blockBytes_(blockBytes) {}

  /// What cannot be read comes as zeros, and is remembered as a failure.
  void copy(Address from, std::span<std::byte> to);
  [[nodiscard]] bool hasFailed() const { return hasFailed_; }
  void clearFailure() { hasFailed_ = false; }
  void forget();
  [[nodiscard]] std::size_t bytesKept() const { return blocks_.size(); }

 private:
  std::size_t blockBytes_;
  /// It keeps its room, since to give memory back to the system interrupts all threads of the process.
  std::vector<std::byte> blocks_;
  /// Where the copy of each block starts, if it could be read.
  std::unordered_map<Address, std::optional<std::size_t>> positions_;
  bool hasFailed_ = false;
};

template <typename Value = Address, typename Memory>
[[nodiscard]] Value valueAt(Memory& memory, Address address) {
  Value value{};
  memory.copy(address, std::as_writable_bytes(std::span(&value, 1)));
  return value;
}

[[nodiscard]] inline Address addressOf(const void* pointer) { return reinterpret_cast<Address>(pointer); }

}  // namespace warpline::injected
