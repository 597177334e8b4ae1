#pragma once

#include <chrono>
#include <csignal>
#include <optional>
#include <string>
#include <vector>

namespace warpline {

struct RunningProcess {
  int id = 0;
  int session = 0;
};

/// The children of a process, theirs, and so on.
[[nodiscard]] std::vector<RunningProcess> descendantsOf(int root);

/// A program that has this process's input, output, terminal and environment, and all that it starts in turn.
/// While it exists, SIGINT, SIGTERM and SIGHUP do not end this process but are reported by wait().
/// The process must have no other threads and no other children.
class SupervisedProgram {
 public:
  /// Looks for the program on the PATH. Throws std::system_error.
  explicit SupervisedProgram(const std::vector<std::string>& command);
  SupervisedProgram(const SupervisedProgram&) = delete;
  SupervisedProgram& operator=(const SupervisedProgram&) = delete;
  ~SupervisedProgram();

  struct Interruption {
    int signal = 0;
    /// It came from the terminal, which has sent it to the program too.
    bool reachedProgram = false;
  };
  /// Returns early when a process ends or a signal comes.
  std::optional<Interruption> wait(std::chrono::milliseconds timeout);

  /// Once the program itself has ended: its exit status, or 128 and the signal that ended it.
  [[nodiscard]] std::optional<int> status() const { return status_; }
  /// 0 unless a signal ended it.
  [[nodiscard]] int fatalSignal() const { return fatalSignal_; }
  /// Whether it or anything that it started still runs, daemons aside.
  [[nodiscard]] bool isRunning() const;
  /// To it and to all that it started.
  static void send(int signal);

 private:
  int id_ = 0;
  sigset_t watched_{};
  sigset_t maskBefore_{};
  std::optional<int> status_;
  int fatalSignal_ = 0;
};

}  // namespace warpline
