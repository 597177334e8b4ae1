#include "timeline/platform/utf8_locale.h"

#include <clocale>

namespace warpline {

struct Utf8Locale::Locales {
  locale_t own = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  locale_t before = ::uselocale(own);
};

Utf8Locale::Utf8Locale() : locales_(std::make_unique<Locales>()) {}

Utf8Locale::~Utf8Locale() {
  ::uselocale(locales_->before);
  if (locales_->own != nullptr) ::freelocale(locales_->own);
}

}  // namespace warpline
