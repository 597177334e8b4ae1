#pragma once

#include <utility>

namespace warpline {

/// What reading a trace throws in place of waiting for the disk.
struct NotInMemory {};

/// While one exists, its thread does not wait for a block of a store that is still on disk, but gets NotInMemory.
class NoDiskWait {
 public:
  NoDiskWait() : before_(std::exchange(flag(), true)) {}
  NoDiskWait(const NoDiskWait&) = delete;
  NoDiskWait& operator=(const NoDiskWait&) = delete;
  ~NoDiskWait() { flag() = before_; }

  [[nodiscard]] static bool isActive() { return flag(); }

 private:
  static bool& flag() {
    thread_local bool isSet = false;
    return isSet;
  }

  bool before_;
};

}  // namespace warpline
