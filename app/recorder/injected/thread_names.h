#pragma once

#include <map>

#include "app/recorder/injected/spool_writer.h"

namespace warpline::injected {

[[nodiscard]] std::uint32_t currentThread();

/// Writes the system's name of each thread, and again when it changes. Thread-safe.
class ThreadNames {
 public:
  static constexpr const char* kOwnThread = "warpline";

  explicit ThreadNames(SpoolWriter& writer) : writer_(writer) {}

  /// For a thread that may be gone before the next noteAll().
  void noteCurrent();
  void noteAll();

 private:
  void note(std::uint32_t thread, std::string_view name);

  SpoolWriter& writer_;
  std::mutex mutex_;
  std::map<std::uint32_t, std::string> known_;
};

}  // namespace warpline::injected
