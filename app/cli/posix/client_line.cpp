#include "app/cli/posix/client_line.h"

#include <utility>

namespace warpline {

std::optional<Message> ClientLine::nextRequest(std::chrono::milliseconds timeout) {
  if (std::optional<Message> request = takeMessage(received_)) return request;
  hasEnded_ = !input_.poll(timeout, received_);
  return takeMessage(received_);
}

void ClientLine::reply(const Message& message) const {
  console_.out(encoded(message));
  console_.flush();
}

Console ClientLine::asConsole() {
  const auto out = [this](std::string_view text) {
    constexpr std::size_t kWorthSending = 1 << 16;
    if (output_.append(text).size() >= kWorthSending) passOnOutput();
  };
  const auto err = [this](std::string_view text) {
    passOnOutput();
    reply({MessageKind::Errors, {std::string(text)}});
  };
  const auto progress = [this](std::string_view stage, double done) {
    reply({MessageKind::Progress, {std::string(stage), std::to_string(static_cast<int>(100 * done))}});
  };
  return {out, err, progress, [this] { passOnOutput(); }};
}

void ClientLine::passOnOutput() {
  if (!output_.empty()) reply({MessageKind::Output, {std::exchange(output_, {})}});
}

}  // namespace warpline
