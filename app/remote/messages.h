#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// What Warpline says to itself over ssh, where the other side is `warpline serve`. Paths and arguments travel only in
// these messages, so no shell ever reads them.

namespace warpline {

/// The host answers each request with any replies, and then with Done or Failed.
enum class MessageKind : char {
  /// Runs the command line with these arguments. Replies: Output, Errors, Progress.
  Run = 'r',
  /// Imports a path, with the five LoadOptions before it. Replies: Progress, and a File for each trace.
  Import = 'i',
  /// Reads a path from an offset on. Replies: Output.
  Read = 'd',
  /// Goes to a folder, and sets the variables NAME=VALUE that follow it.
  Prepare = 'p',
  /// Runs `warpline record` with these arguments. Replies: Output, Errors, and a File for each recording.
  Record = 'c',
  /// Stands for Ctrl+C during Record, and gets no answer.
  Interrupt = 'x',
  /// Finds the recordings that were never fetched. Replies: as for Record.
  Recover = 'v',
  /// Removes a recording that has been fetched.
  Remove = 'm',

  Output = 'O',
  Errors = 'E',
  /// A stage, and the percent that is done.
  Progress = 'P',
  /// A path to read and its size. For a store, these follow: its fingerprint, the path of its trace, its name within
  /// that, and "named" or "found". The first path is empty where a file proved to be no trace.
  File = 'F',
  /// With the exit status.
  Done = 'D',
  /// With the cause.
  Failed = 'X',
};

struct Message {
  MessageKind kind{};
  std::vector<std::string> fields;

  /// Both throw an InputError if there is no such field, or it is no number from 0 up.
  [[nodiscard]] const std::string& text(std::size_t field) const;
  [[nodiscard]] std::int64_t number(std::size_t field) const;
};

/// `record --env NAME` takes the value of a variable with this before its name, where there is one.
inline constexpr const char* kHostVariablePrefix = "WARPLINE_HOST_";

/// The line that a server starts with. It differs between versions whose messages or stores differ.
[[nodiscard]] std::string serverGreeting();
inline constexpr std::string_view kGreetingStart = "warpline serves ";

[[nodiscard]] std::string encoded(const Message& message);
/// Takes the first message out of `bytes`, once it is whole. Throws an InputError if they hold something else.
[[nodiscard]] std::optional<Message> takeMessage(std::string& bytes);

}  // namespace warpline
