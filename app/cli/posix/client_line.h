#pragma once

#include "app/cli/command.h"
#include "app/remote/messages.h"
#include "timeline/platform/background_input.h"

namespace warpline {

/// A host's end of a connection, which is its standard input and output.
class ClientLine {
 public:
  explicit ClientLine(const Console& console) : console_(console) {}

  /// Waits up to `timeout` for a request.
  [[nodiscard]] std::optional<Message> nextRequest(std::chrono::milliseconds timeout);
  /// Throws a std::runtime_error if the client has gone.
  void reply(const Message& message) const;
  /// Whether the client has said all that it will.
  [[nodiscard]] bool hasEnded() const { return hasEnded_; }
  /// One whose output, errors and progress are replies.
  [[nodiscard]] Console asConsole();

 private:
  void passOnOutput();

  const Console& console_;
  BackgroundInput input_;
  std::string received_;
  std::string output_;
  bool hasEnded_ = false;
};

}  // namespace warpline
