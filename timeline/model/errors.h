#pragma once

#include <stdexcept>
#include <string>

namespace warpline {

/// Something that the user gave cannot be used. The text says why, and then what to do about it.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& cause, const std::string& remedy = {})
      : std::runtime_error(remedy.empty() ? cause : cause + "\n" + remedy) {}
};

/// A cache file does not hold what was written. It has been marked for rebuilding: open the trace again.
class DamagedCache : public std::runtime_error {
 public:
  DamagedCache() : std::runtime_error("The cached copy of the trace is damaged.") {}
};

/// Unwinds work that is no longer wanted.
class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("Cancelled.") {}
};

}  // namespace warpline
