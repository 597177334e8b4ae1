#pragma once

#include <clocale>

namespace warpline {

/// While it exists, C libraries that the calling thread uses take text to be UTF-8, whatever the user's locale.
class Utf8Locale {
 public:
  Utf8Locale();
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale();

 private:
  /// Null on a system that has no such locale, where nothing changes.
  locale_t own_;
  locale_t before_;
};

}  // namespace warpline
