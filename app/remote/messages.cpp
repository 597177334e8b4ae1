#include "app/remote/messages.h"

#include <fmt/format.h>

#include <cstring>

#include "timeline/base/errors.h"
#include "timeline/base/number_parsing.h"
#include "timeline/store/store_file.h"

// A message is its length, its kind, and then each field after its own length.

namespace warpline {
namespace {

constexpr int kProtocolVersion = 1;
constexpr std::uint32_t kLongestMessage = 1 << 26;

[[noreturn]] void refuseMessage() { throw InputError("What came over the connection is no message of Warpline's."); }

std::string withLength(std::string_view bytes) {
  const auto length = static_cast<std::uint32_t>(bytes.size());
  return std::string(reinterpret_cast<const char*>(&length), sizeof length).append(bytes);
}

/// Takes what withLength() has written from the start of `bytes`, if it is whole.
std::optional<std::string_view> takePiece(std::string_view& bytes) {
  std::uint32_t length = 0;
  if (bytes.size() < sizeof length) return std::nullopt;
  std::memcpy(&length, bytes.data(), sizeof length);
  if (length > kLongestMessage) refuseMessage();
  if (bytes.size() - sizeof length < length) return std::nullopt;
  const std::string_view piece = bytes.substr(sizeof length, length);
  bytes.remove_prefix(sizeof length + length);
  return piece;
}

}  // namespace

const std::string& Message::text(std::size_t field) const {
  if (field >= fields.size()) refuseMessage();
  return fields[field];
}

std::int64_t Message::number(std::size_t field) const {
  const std::int64_t value = parseWholeNumber(text(field)).value_or(-1);
  if (value < 0) refuseMessage();
  return value;
}

std::string serverGreeting() { return fmt::format("{}{}.{}", kGreetingStart, kProtocolVersion, kStoreVersion); }

std::string encoded(const Message& message) {
  std::string body(1, static_cast<char>(message.kind));
  for (const std::string& field : message.fields) body += withLength(field);
  return withLength(body);
}

std::optional<Message> takeMessage(std::string& bytes) {
  std::string_view rest = bytes;
  const std::optional<std::string_view> body = takePiece(rest);
  if (!body) return std::nullopt;
  if (body->empty()) refuseMessage();
  Message message{static_cast<MessageKind>(body->front())};
  for (std::string_view fields = body->substr(1); !fields.empty();) {
    const std::optional<std::string_view> field = takePiece(fields);
    if (!field) refuseMessage();
    message.fields.emplace_back(*field);
  }
  bytes.erase(0, bytes.size() - rest.size());
  return message;
}

}  // namespace warpline
