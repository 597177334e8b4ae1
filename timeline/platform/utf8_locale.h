#pragma once

#include <memory>

namespace warpline {

/// While it exists, C libraries that the calling thread uses take text to be UTF-8, whatever the user's locale. On a
/// system that has no such locale, nothing changes.
class Utf8Locale {
 public:
  Utf8Locale();
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale();

 private:
  struct Locales;
  std::unique_ptr<Locales> locales_;
};

}  // namespace warpline
