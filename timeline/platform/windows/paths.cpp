#include "timeline/platform/paths.h"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <set>
#include <utility>

#include "timeline/platform/unfinished.h"
#include "timeline/platform/windows/win32.h"

namespace warpline {
namespace {

namespace fs = std::filesystem;

/// What could not be removed yet. It is never destroyed, since mappings may end after main() has.
struct PendingRemovals {
  static PendingRemovals& instance() {
    static auto* const kPending = new PendingRemovals;
    return *kPending;
  }

  std::mutex mutex;
  std::set<Path> paths;
};

bool tryToRemove(const Path& path) {
  const DWORD attributes = ::GetFileAttributesW(path.c_str());
  if (attributes == INVALID_FILE_ATTRIBUTES) return true;
  if ((attributes & FILE_ATTRIBUTE_DIRECTORY) == 0) return ::DeleteFileW(path.c_str()) != 0;
  std::error_code ignored;
  if ((attributes & FILE_ATTRIBUTE_REPARSE_POINT) == 0) std::ranges::for_each(listFolder(path, ignored), tryToRemove);
  return ::RemoveDirectoryW(path.c_str()) != 0;
}

bool moveTo(const Path& from, const Path& to, DWORD flags = 0) {
  return ::MoveFileExW(from.c_str(), to.c_str(), flags) != 0;
}

/// In one step, although the target is open. Only NTFS can, and only since Windows 10.
bool replaceAtOnce(const Path& finished, const Path& target) {
  constexpr auto kRenameInfoEx = static_cast<FILE_INFO_BY_HANDLE_CLASS>(22);
  constexpr DWORD kReplaceWithPosixSemantics = 3;
  const std::wstring name = absolutePath(target).native();
  std::vector<std::byte> buffer(sizeof(FILE_RENAME_INFO) + name.size() * sizeof(wchar_t));
  std::memcpy(buffer.data(), &kReplaceWithPosixSemantics, sizeof kReplaceWithPosixSemantics);
  reinterpret_cast<FILE_RENAME_INFO*>(buffer.data())->FileNameLength =
      static_cast<DWORD>(name.size() * sizeof(wchar_t));
  std::memcpy(buffer.data() + offsetof(FILE_RENAME_INFO, FileName), name.data(), name.size() * sizeof(wchar_t));
  const OwnedHandle file = openExisting(finished, DELETE);
  return file &&
         ::SetFileInformationByHandle(file.get(), kRenameInfoEx, buffer.data(), static_cast<DWORD>(buffer.size())) != 0;
}

/// How much of the start of `pattern` stands for this one character, or 0 if it does not match.
std::size_t matchCharacter(std::wstring_view pattern, wchar_t character) {
  const auto order = [&](wchar_t other) { return ::CompareStringOrdinal(&character, 1, &other, 1, TRUE) - CSTR_EQUAL; };
  const bool isNegated = pattern.starts_with(L"[!") || pattern.starts_with(L"[^");
  const std::size_t first = isNegated ? 2 : 1;
  const std::size_t close = pattern[0] == L'[' ? pattern.find(L']', first + 1) : std::wstring_view::npos;
  if (close == std::wstring_view::npos) return pattern[0] == L'?' || order(pattern[0]) == 0 ? 1 : 0;
  bool isListed = false;
  for (std::size_t i = first; i < close;) {
    const std::size_t last = i + 2 < close && pattern[i + 1] == L'-' ? i + 2 : i;
    isListed = isListed || (order(pattern[i]) >= 0 && order(pattern[last]) <= 0);
    i = last + 1;
  }
  return isListed == isNegated ? 0 : close + 1;
}

bool matchesName(std::wstring_view pattern, std::wstring_view name) {
  if (name.starts_with(L'.') && !pattern.starts_with(L'.')) return false;
  // After a mismatch, the last star takes one more character.
  std::size_t star = std::wstring_view::npos;
  std::size_t taken = 0;
  std::size_t at = 0;
  for (std::size_t i = 0; i < name.size();) {
    if (at < pattern.size() && pattern[at] == L'*') {
      star = at++;
      taken = i;
    } else if (const std::size_t length = at < pattern.size() ? matchCharacter(pattern.substr(at), name[i]) : 0) {
      at += length;
      ++i;
    } else if (star != std::wstring_view::npos) {
      at = star + 1;
      i = ++taken;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of(L'*', at) == std::wstring_view::npos;
}

}  // namespace

Path absolutePath(const Path& path) {
  return filledText([&](wchar_t* text, DWORD size) { return ::GetFullPathNameW(path.c_str(), size, text, nullptr); });
}

Path realPath(const Path& path) {
  constexpr std::wstring_view kVerbatim = LR"(\\?\)";
  constexpr std::wstring_view kVerbatimShare = LR"(\\?\UNC\)";
  Path absolute = absolutePath(path);
  const OwnedHandle file = openExisting(absolute, 0);
  if (!file)
    return absolute.has_filename() && absolute.has_parent_path()
               ? realPath(absolute.parent_path()) / absolute.filename()
               : absolute;
  const std::wstring real =
      filledText([&](wchar_t* text, DWORD size) { return ::GetFinalPathNameByHandleW(file.get(), text, size, 0); });
  if (real.starts_with(kVerbatimShare)) return LR"(\\)" + real.substr(kVerbatimShare.size());
  return real.starts_with(kVerbatim) ? Path(real.substr(kVerbatim.size())) : absolute;
}

std::vector<Path> listFolder(const Path& folder, std::error_code& error) {
  WIN32_FIND_DATAW entry{};
  HANDLE search =
      ::FindFirstFileExW((folder / L"*").c_str(), FindExInfoBasic, &entry, FindExSearchNameMatch, nullptr, 0);
  error = search == INVALID_HANDLE_VALUE && ::GetLastError() != ERROR_FILE_NOT_FOUND ? lastError() : std::error_code();
  if (search == INVALID_HANDLE_VALUE) return {};
  std::vector<Path> found;
  do {
    if (const std::wstring_view name = entry.cFileName; name != L"." && name != L"..") found.push_back(folder / name);
  } while (::FindNextFileW(search, &entry) != 0);
  ::FindClose(search);
  return found;
}

std::vector<Path> matchingPaths(const Path& pattern) {
  constexpr std::size_t kVerbatimLength = 4;
  const std::wstring& text = pattern.native();
  std::error_code ignored;
  if (text.find_first_of(L"*?[", text.starts_with(LR"(\\?\)") ? kVerbatimLength : 0) == std::wstring::npos)
    return text.empty() || fs::exists(pattern, ignored) ? std::vector{pattern} : std::vector<Path>();
  std::vector<Path> found;
  for (const Path& folder : matchingPaths(pattern.parent_path())) {
    if (!pattern.has_filename() && fs::is_directory(folder, ignored)) found.push_back(folder);
    for (Path& entry : listFolder(folder, ignored)) {
      if (matchesName(pattern.filename().native(), entry.filename().native())) found.push_back(std::move(entry));
    }
  }
  std::ranges::sort(found);
  return found;
}

void aliasFile(const Path& file, const Path& alias) {
  // A symbolic link takes a privilege, and a hard link would change the file's identity.
  fs::copy_file(file, alias);
}

void removeTree(const Path& path) {
  // A file that is open or mapped keeps its name until it is closed, but can be renamed. If this program ends before it
  // is removed, it is a Leftover.
  const Path aside = unfinishedName(path);
  const bool isUnfinished = path.extension() == ".part";
  const bool isMoved = !isUnfinished && moveTo(path, aside);
  if (tryToRemove(isMoved ? aside : path) || !(isMoved || isUnfinished)) return;
  const std::scoped_lock lock(PendingRemovals::instance().mutex);
  PendingRemovals::instance().paths.insert(isMoved ? aside : path);
}

void retryRemovals() {
  const std::scoped_lock lock(PendingRemovals::instance().mutex);
  std::erase_if(PendingRemovals::instance().paths, tryToRemove);
}

Path replacedBy(const Path& path) {
  const DWORD attributes = ::GetFileAttributesW(path.c_str());
  return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 ? realPath(path)
                                                                                                   : path;
}

void moveIntoPlace(const Path& finished, const Path& target) {
  // Another program may put its own file there between the two steps below, and a virus scanner may hold one briefly.
  constexpr int kTries = 10;
  std::error_code error;
  for (int tries = 0; tries < kTries; ::Sleep(10 * static_cast<DWORD>(++tries))) {
    if (moveTo(finished, target, MOVEFILE_REPLACE_EXISTING) || replaceAtOnce(finished, target)) return;
    const Path aside = unfinishedName(target);
    std::error_code ignored;
    const bool isAside = !fs::is_directory(target, ignored) && moveTo(target, aside);
    const bool isDone = isAside && moveTo(finished, target);
    error = lastError();
    if (isAside && (isDone || (!moveTo(aside, target) && fs::exists(target, ignored)))) removeTree(aside);
    if (isDone) return;
  }
  throw std::system_error(error, "cannot replace " + target.string());
}

}  // namespace warpline
