#pragma once

#include <functional>

#include "app/remote/messages.h"
#include "timeline/base/errors.h"
#include "timeline/platform/process.h"

namespace warpline {

/// The connection was there, and is lost.
class ConnectionBroken : public InputError {
 public:
  using InputError::InputError;
};

/// The host could not do what it was asked, and the connection is still good.
class RequestFailed : public InputError {
 public:
  using InputError::InputError;
};

/// One run of the user's own `ssh`, with `warpline serve` at its other end.
class Connection {
 public:
  /// Puts the portable build on the host first, if it is not there. `whileWaiting` is called several times a second,
  /// now and later, and may throw to give up. With `outlastsCtrlC`, it is the caller who must act on that key.
  Connection(std::string host, std::function<void()> whileWaiting, bool outlastsCtrlC = false);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  [[nodiscard]] const std::string& host() const { return host_; }

  /// Hands the replies to `onReply`, and returns the request's exit status.
  int ask(const Message& request, const std::function<void(const Message&)>& onReply = {});
  /// For a request that gets no answer.
  void send(const Message& request);

  /// Makes `part` a copy of a file of the host that has `size` bytes, going on from what `part` already holds.
  /// `onProgress` is told how many bytes it has.
  void download(const std::string& path, std::int64_t size, const Path& part, Readers readers,
                const std::function<void(std::int64_t)>& onProgress);

 private:
  void greet();
  [[nodiscard]] std::string nextLine();
  /// Adds to `received_`, or throws if ssh has ended.
  void receive();

  std::string host_;
  std::function<void()> whileWaiting_;
  ChildProcess ssh_;
  bool isGreeted_ = false;
  std::string received_;
  /// What ssh and the host's shell have printed, and how much of it has been passed on.
  std::string complaints_;
  std::size_t complaintsShown_ = 0;
  std::chrono::steady_clock::time_point lastComplaint_;
};

/// Text from a host, without the control characters that would steer a terminal.
[[nodiscard]] std::string printable(std::string_view text);

}  // namespace warpline
