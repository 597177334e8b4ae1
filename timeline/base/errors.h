#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace warpline {

/// Something that the user gave cannot be used. The text says why, and then what to do about it.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& cause, const std::string& remedy = {})
      : std::runtime_error(remedy.empty() ? cause : cause + "\n" + remedy) {}
};

/// A file is of another kind, and not a trace that is damaged.
class NotATrace : public InputError {
 public:
  using InputError::InputError;
};

/// Throws an InputError that says what the trace lacks, and lists the first of what it has.
[[noreturn]] void refuseMissing(const std::string& wanted, const std::vector<std::string>& choices);

/// A cache file does not hold what was written. It has been removed: open the trace again.
class DamagedCache : public std::runtime_error {
 public:
  DamagedCache() : std::runtime_error("The cached copy of the trace is damaged.") {}
};

/// What to tell the user of an exception that no input should cause, such as a std::logic_error.
[[nodiscard]] inline std::string describeFault(const std::exception& error) {
  return std::string("This could not be worked out, because of a fault in Warpline: ") + error.what();
}

/// Unwinds work that is no longer wanted.
class Canceled : public std::runtime_error {
 public:
  Canceled() : std::runtime_error("Canceled.") {}
};

}  // namespace warpline
