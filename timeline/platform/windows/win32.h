#pragma once

#ifndef NOMINMAX
#define NOMINMAX
#endif
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
// This one needs the one above.
#include <shellapi.h>

#include <memory>
#include <string>
#include <string_view>

#include "timeline/platform/paths.h"

namespace warpline {

struct HandleCloser {
  void operator()(HANDLE handle) const { ::CloseHandle(handle); }
};
using OwnedHandle = std::unique_ptr<void, HandleCloser>;

/// Others may read, change, rename and remove a file that Warpline has open, as on other systems.
inline constexpr DWORD kShareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

/// Opens a file or a folder that exists. Null if that fails.
[[nodiscard]] OwnedHandle openExisting(const Path& path, DWORD access);

[[nodiscard]] std::error_code lastError();
[[nodiscard]] std::wstring toUtf16(std::string_view text);
[[nodiscard]] std::string toUtf8(std::wstring_view text);

/// Calls a function that fills a buffer and returns the length, or the size that it needs. Empty if it fails.
template <typename Fill>
[[nodiscard]] std::wstring filledText(Fill fill) {
  std::wstring text(MAX_PATH, L'\0');
  for (;;) {
    const DWORD length = fill(text.data(), static_cast<DWORD>(text.size()));
    const bool fits = length < text.size();
    text.resize(fits ? length : 2 * std::size_t{length});
    if (fits) return text;
  }
}

/// Windows does not remove a file that is mapped, so removeTree() is tried again whenever a mapping ends.
void retryRemovals();

}  // namespace warpline
