#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "timeline/platform/file.h"

namespace warpline {

struct ChildOptions {
  /// The program reads what write() is given, and its standard error is kept apart from its output. Otherwise its input
  /// is empty.
  bool isConversation = false;
  /// Ctrl+C in the terminal does not reach the program.
  bool ignoresCtrlC = false;
};

/// A program run without a shell. It and its children are killed if it outlives this object.
class ChildProcess {
 public:
  ChildProcess(const Path& program, const std::vector<std::string>& arguments, ChildOptions options = {});
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  /// Waits up to `timeout` for output, and adds it to `output` and `errors`. Returns the exit status once the program
  /// has ended: 128 + the signal if one ended it.
  [[nodiscard]] std::optional<int> poll(std::chrono::milliseconds timeout, std::string& output, std::string& errors);
  [[nodiscard]] std::optional<int> poll(std::chrono::milliseconds timeout, std::string& output) {
    return poll(timeout, output, output);
  }

  /// Waits until the program has taken the bytes. False if it no longer reads.
  bool write(std::string_view bytes);
  void closeInput();
  [[nodiscard]] int id() const;

 private:
  struct Running;
  std::unique_ptr<Running> running_;
};

/// While one of these exists, Ctrl+C and SIGTERM do not end this program, and are only noted.
class InterruptionCatcher {
 public:
  InterruptionCatcher();
  InterruptionCatcher(const InterruptionCatcher&) = delete;
  InterruptionCatcher& operator=(const InterruptionCatcher&) = delete;
  ~InterruptionCatcher();

  /// Whether one has come since the last call.
  [[nodiscard]] static bool take();
};

/// Becomes `program`, or throws std::system_error. Windows has no such step, so there it waits and ends with its
/// status.
[[noreturn]] void replaceProcess(const Path& program, const std::vector<std::string>& arguments);

enum class Urgency : std::uint8_t {
  /// The user is waiting for it.
  Awaited,
  Usual
};

/// Lets the program's other threads go before the calling one; on Linux, before those that it starts too.
void lowerThreadPriority(Urgency urgency);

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
