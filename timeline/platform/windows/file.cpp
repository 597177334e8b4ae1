#include "timeline/platform/file.h"

#include <algorithm>
#include <utility>

#include "timeline/platform/windows/win32.h"

namespace warpline {
namespace {

/// One call moves less than 4 GiB.
DWORD atMostOneCall(std::size_t bytes) { return static_cast<DWORD>(std::min(bytes, std::size_t{1} << 30)); }

HANDLE native(std::intptr_t handle) { return reinterpret_cast<HANDLE>(handle); }  // NOLINT(performance-no-int-to-ptr)

std::intptr_t openWith(const Path& path, DWORD access, DWORD disposition, DWORD flags = FILE_ATTRIBUTE_NORMAL) {
  return reinterpret_cast<std::intptr_t>(
      ::CreateFileW(path.c_str(), access, kShareAll, nullptr, disposition, flags, nullptr));
}

OVERLAPPED positionAt(std::uint64_t offset) {
  OVERLAPPED position{};
  position.Offset = static_cast<DWORD>(offset);
  position.OffsetHigh = static_cast<DWORD>(offset >> 32);
  return position;
}

/// A lock keeps others from reading what it covers, so it covers a byte that no file has.
bool lockFarByte(HANDLE file, bool keeps) {
  OVERLAPPED position = positionAt(std::uint64_t{1} << 62);
  // A file system without locks is no reason to refuse.
  if (::LockFileEx(file, LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &position) == 0)
    return ::GetLastError() != ERROR_LOCK_VIOLATION;
  if (!keeps) ::UnlockFileEx(file, 0, 1, 0, &position);
  return true;
}

/// Null if it fails. A file that is shorter than `size` grows.
void* mapView(HANDLE file, std::uint64_t size, bool isWritable) {
  const OwnedHandle section(::CreateFileMappingW(file, nullptr, isWritable ? PAGE_READWRITE : PAGE_READONLY,
                                                 static_cast<DWORD>(size >> 32), static_cast<DWORD>(size), nullptr));
  return section ? ::MapViewOfFile(section.get(), isWritable ? FILE_MAP_WRITE : FILE_MAP_READ, 0, 0, size) : nullptr;
}

}  // namespace

Mapping::~Mapping() {
  if (bytes_.empty()) return;
  MEMORY_BASIC_INFORMATION pages{};
  ::VirtualQuery(bytes_.data(), &pages, sizeof pages);
  if (pages.Type == MEM_PRIVATE) {
    ::VirtualFree(bytes_.data(), 0, MEM_RELEASE);
    return;
  }
  ::UnmapViewOfFile(bytes_.data());
  retryRemovals();
}

bool Mapping::isInMemory(ByteSpan /*part*/) { return true; }

Mapping Mapping::anonymous(std::size_t size) {
  if (size == 0) return {};
  void* address = ::VirtualAlloc(nullptr, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
  if (address == nullptr)
    throw std::system_error(std::make_error_code(std::errc::not_enough_memory), "cannot map memory");
  return {address, size};
}

File::File(Handle handle, const char* action, const Path& path) : handle_(handle) {
  const DWORD code = ::GetLastError();
  path_ = path;
  ::SetLastError(code);
  if (handle_ == -1) fail(action);
}

File::~File() {
  if (handle_ != -1) ::CloseHandle(native(handle_));
}

void File::fail(const char* action) const {
  const std::error_code code = lastError();
  throw std::system_error(code, action + path_.string());
}

File File::openToRead(const Path& path) { return {openWith(path, GENERIC_READ, OPEN_EXISTING), "cannot open ", path}; }

File File::openToChange(const Path& path) {
  return {openWith(path, GENERIC_READ | GENERIC_WRITE, OPEN_EXISTING), "cannot open ", path};
}

File File::standardInput() {
  const Path name = "standard input";
  HANDLE own = nullptr;
  const bool isOpen = ::DuplicateHandle(::GetCurrentProcess(), ::GetStdHandle(STD_INPUT_HANDLE), ::GetCurrentProcess(),
                                        &own, 0, FALSE, DUPLICATE_SAME_ACCESS) != 0;
  return {isOpen ? reinterpret_cast<Handle>(own) : -1, "cannot open ", name};
}

File File::create(const Path& path, Readers /*readers*/) {
  return {openWith(path, GENERIC_READ | GENERIC_WRITE, CREATE_NEW), "cannot create ", path};
}

File File::createUnnamed(const Path& folder) {
  const Path path = unfinishedName(folder / "scratch");
  return {
      openWith(path, GENERIC_READ | GENERIC_WRITE, CREATE_NEW, FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE),
      "cannot create ", path};
}

std::uint64_t File::size() const {
  LARGE_INTEGER bytes{};
  if (::GetFileSizeEx(native(handle_), &bytes) == 0) fail("cannot examine ");
  return static_cast<std::uint64_t>(bytes.QuadPart);
}

std::size_t File::read(std::span<char> buffer) {
  std::size_t filled = 0;
  for (DWORD count = 1; filled < buffer.size() && count > 0; filled += count) {
    // A pipe ends by breaking.
    if (::ReadFile(native(handle_), buffer.data() + filled, atMostOneCall(buffer.size() - filled), &count, nullptr) ==
            0 &&
        ::GetLastError() != ERROR_BROKEN_PIPE)
      fail("cannot read ");
  }
  return filled;
}

std::size_t File::readAt(std::uint64_t offset, std::span<char> buffer) const {
  std::size_t filled = 0;
  for (DWORD count = 1; filled < buffer.size() && count > 0; filled += count) {
    OVERLAPPED position = positionAt(offset + filled);
    if (::ReadFile(native(handle_), buffer.data() + filled, atMostOneCall(buffer.size() - filled), &count, &position) ==
            0 &&
        ::GetLastError() != ERROR_HANDLE_EOF)
      fail("cannot read ");
  }
  return filled;
}

void File::write(ByteSpan bytes) {
  for (DWORD count = 0; !bytes.empty(); bytes = bytes.subspan(count)) {
    if (::WriteFile(native(handle_), bytes.data(), atMostOneCall(bytes.size()), &count, nullptr) == 0)
      fail("cannot write ");
  }
}

void File::flushToDisk() {
  if (::FlushFileBuffers(native(handle_)) == 0) fail("cannot write ");
}

bool File::tryLock() { return lockFarByte(native(handle_), true); }

bool File::isLockedElsewhere() const { return !lockFarByte(native(handle_), false); }

void File::close() {
  if (::CloseHandle(native(std::exchange(handle_, -1))) == 0) fail("cannot write ");
}

Mapping File::mapToRead() const {
  const std::uint64_t bytes = size();
  if (bytes == 0) return {};
  void* address = mapView(native(handle_), bytes, false);
  if (address == nullptr) fail("cannot map ");
  return {address, bytes};
}

Mapping File::mapToWrite(std::size_t size) {
  if (size == 0) return {};
  void* address = mapView(native(handle_), size, true);
  if (address == nullptr) fail("cannot make room for ");
  return {address, size};
}

std::string fileIdentity(const Path& path) {
  const OwnedHandle file = openExisting(path, FILE_READ_ATTRIBUTES);
  BY_HANDLE_FILE_INFORMATION place{};
  FILE_BASIC_INFO times{};
  if (!file || ::GetFileInformationByHandle(file.get(), &place) == 0 ||
      ::GetFileInformationByHandleEx(file.get(), FileBasicInfo, &times, sizeof times) == 0) {
    const std::error_code code = lastError();
    throw std::system_error(code, "cannot open " + path.string());
  }
  std::string identity = realPath(path).string();
  for (const DWORD part : {place.nFileIndexHigh, place.nFileIndexLow, place.nFileSizeHigh, place.nFileSizeLow})
    identity += ":" + std::to_string(part);
  return identity + ":" + std::to_string(times.LastWriteTime.QuadPart) + ":" +
         std::to_string(times.ChangeTime.QuadPart);
}

bool isOutOfSpace(std::error_code code) {
  // ERROR_DISK_QUOTA_EXCEEDED, which the headers of MinGW lack.
  constexpr int kOverQuota = 1295;
  return code == std::errc::no_space_on_device || code == std::errc::file_too_large ||
         code == std::error_code(kOverQuota, std::system_category());
}

}  // namespace warpline
