#include "timeline/platform/utf8_locale.h"

#include <clocale>
#include <string>

namespace warpline {

struct Utf8Locale::Locales {
  int threadSetting = ::_configthreadlocale(_ENABLE_PER_THREAD_LOCALE);
  std::string before = std::setlocale(LC_CTYPE, nullptr);
};

Utf8Locale::Utf8Locale() : locales_(std::make_unique<Locales>()) { std::setlocale(LC_CTYPE, ".UTF8"); }

Utf8Locale::~Utf8Locale() {
  std::setlocale(LC_CTYPE, locales_->before.c_str());
  if (locales_->threadSetting != -1) ::_configthreadlocale(locales_->threadSetting);
}

}  // namespace warpline
