#pragma once

#include <chrono>
#include <memory>
#include <string>

namespace warpline {

/// Reads standard input on a thread of its own, so that a program can go on working while it waits for a request. The
/// thread lasts until the input or the program ends.
class BackgroundInput {
 public:
  BackgroundInput();

  /// Waits up to `timeout` for bytes, and adds them to `received`. False once the input has ended and all is taken.
  [[nodiscard]] bool poll(std::chrono::milliseconds timeout, std::string& received);

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
};

}  // namespace warpline
