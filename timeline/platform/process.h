#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "timeline/platform/file.h"

namespace warpline {

/// A program run without a shell. It and its children are killed if it outlives this object.
class ChildProcess {
 public:
  ChildProcess(const Path& program, const std::vector<std::string>& arguments);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  /// Waits up to `timeout` for output, and adds it, standard error included, to `output`.
  /// Returns the exit status once the program has ended: 128 + the signal if one ended it.
  [[nodiscard]] std::optional<int> poll(std::chrono::milliseconds timeout, std::string& output);

 private:
  struct Running;
  std::unique_ptr<Running> running_;
};

/// Becomes `program`, or throws std::system_error. Windows has no such step, so there it waits and ends with its
/// status.
[[noreturn]] void replaceProcess(const Path& program, const std::vector<std::string>& arguments);

/// Lets the program's other threads go before the calling one; on Linux, before those that it starts too.
void lowerThreadPriority();

[[nodiscard]] int processId();
/// Whether it is certain that no process has this id.
[[nodiscard]] bool hasEnded(int process);
[[nodiscard]] std::string hostName();
[[nodiscard]] bool isExecutable(const Path& path);
/// The file to start for a program's name or path, or nothing. It is never a batch file, whose arguments a shell would
/// read.
[[nodiscard]] std::optional<Path> findProgram(const std::string& name);
[[nodiscard]] bool hasDisplay();

/// `word` as a POSIX shell, or on Windows PowerShell, needs it to be one word.
[[nodiscard]] std::string shellQuoted(const std::string& word);

}  // namespace warpline
