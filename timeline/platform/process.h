#pragma once

#include <chrono>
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
  int id_ = 0;
  int pipe_ = -1;
};

struct RunningProcess {
  int id = 0;
  int session = 0;
};

/// The children of a process, theirs, and so on.
[[nodiscard]] std::vector<RunningProcess> descendantsOf(int root);

/// Becomes `program`, or throws std::system_error.
[[noreturn]] void replaceProcess(const Path& program, const std::vector<std::string>& arguments);

/// Lets the program's other threads go before the calling one, and before those that it starts.
void lowerThreadPriority();

[[nodiscard]] int processId();
[[nodiscard]] std::string hostName();
[[nodiscard]] bool isExecutable(const Path& path);
[[nodiscard]] bool standardInputIsTerminal();
[[nodiscard]] bool standardErrorIsTerminal();
[[nodiscard]] bool hasDisplay();

/// `word` as a POSIX shell needs it to be one word.
[[nodiscard]] std::string shellQuoted(const std::string& word);

}  // namespace warpline
