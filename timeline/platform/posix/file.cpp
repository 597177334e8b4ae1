#include "timeline/platform/file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

namespace warpline {

namespace {

/// Giving back gigabytes of a deleted file takes the system seconds, which neither an import nor its cancelling
/// should wait for.
template <typename Action>
void release(std::uint64_t bytes, Action action) {
  constexpr std::uint64_t kSlowToFree = std::uint64_t{64} << 20;
  try {
    if (bytes > kSlowToFree) return std::thread(action).detach();
  } catch (const std::system_error&) {  // No thread is to be had, so this one does it.
  }
  action();
}

void* mapPages(std::size_t size, int protection, int flags, int descriptor) {
  void* address = size == 0 ? nullptr : ::mmap(nullptr, size, protection, flags, descriptor, 0);
  if (address == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "cannot map memory");
  return address;
}

int openWith(const Path& path, int flags, mode_t mode = 0) { return ::open(path.c_str(), flags | O_CLOEXEC, mode); }

}  // namespace

Mapping::~Mapping() {
  if (!bytes_.empty()) release(bytes_.size(), [bytes = bytes_] { ::munmap(bytes.data(), bytes.size()); });
}

bool Mapping::isInMemory(ByteSpan part) {
  const auto page = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
  std::vector<unsigned char> pages((part.size() + page - 1) / page);
  return ::mincore(const_cast<std::byte*>(part.data()), part.size(), pages.data()) != 0 ||
         std::ranges::all_of(pages, [](unsigned char state) { return (state & 1U) != 0; });
}

Mapping Mapping::anonymous(std::size_t size) {
  Mapping mapping(mapPages(size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1), size);
#ifdef MADV_HUGEPAGE
  // Faulting pages in one by one would be a large part of an import's time.
  if (size > 0) ::madvise(mapping.bytes_.data(), size, MADV_HUGEPAGE);
#endif
  return mapping;
}

File::File(Handle handle, const char* action, const Path& path) : handle_(handle) {
  const int code = errno;
  path_ = path;
  errno = code;
  if (handle_ == -1) fail(action);
}

File::~File() {
  struct stat status {};
  if (handle_ < 0) return;
  const bool isLastHold = ::fstat(handle_, &status) == 0 && status.st_nlink == 0;
  release(isLastHold ? static_cast<std::uint64_t>(status.st_size) : 0, [descriptor = handle_] { ::close(descriptor); });
}

void File::fail(const char* action) const {
  const int code = errno;
  throw std::system_error(code, std::generic_category(), action + path_.string());
}

File File::openToRead(const Path& path) { return {openWith(path, O_RDONLY), "cannot open ", path}; }

File File::openToChange(const Path& path) { return {openWith(path, O_RDWR), "cannot open ", path}; }

File File::standardInput() {
  const Path name = "standard input";
  return {::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "cannot open ", name};
}

File File::create(const Path& path, Readers readers) {
  const mode_t mode = readers == Readers::OwnerOnly ? 0600 : 0666;
  return {openWith(path, O_RDWR | O_CREAT | O_EXCL, mode), "cannot create ", path};
}

File File::createUnnamed(const Path& folder) {
  File file = create(unfinishedName(folder / "scratch"), Readers::OwnerOnly);
  ::unlink(file.path_.c_str());
  return file;
}

std::uint64_t File::size() const {
  struct stat status {};
  if (::fstat(handle_, &status) != 0) fail("cannot examine ");
  return static_cast<std::uint64_t>(status.st_size);
}

std::size_t File::read(std::span<char> buffer) {
  std::size_t filled = 0;
  while (filled < buffer.size()) {
    const ssize_t count = ::read(handle_, buffer.data() + filled, buffer.size() - filled);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) fail("cannot read ");
    if (count > 0) filled += static_cast<std::size_t>(count);
  }
  return filled;
}

std::size_t File::readAt(std::uint64_t offset, std::span<char> buffer) const {
  std::size_t filled = 0;
  while (filled < buffer.size()) {
    const ssize_t count =
        ::pread(handle_, buffer.data() + filled, buffer.size() - filled, static_cast<off_t>(offset + filled));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) fail("cannot read ");
    if (count > 0) filled += static_cast<std::size_t>(count);
  }
  return filled;
}

void File::write(ByteSpan bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(handle_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) fail("cannot write ");
    if (count > 0) bytes = bytes.subspan(static_cast<std::size_t>(count));
  }
}

void File::flushToDisk() {
  if (::fsync(handle_) != 0) fail("cannot write ");
}

bool File::tryLock() {
  // A file system without locks is no reason to refuse.
  return (::lseek(handle_, 0, SEEK_SET) == 0 && ::lockf(handle_, F_TLOCK, 0) == 0) ||
         (errno != EACCES && errno != EAGAIN);
}

bool File::isLockedElsewhere() const {
  return ::lockf(handle_, F_TEST, 0) != 0 && (errno == EACCES || errno == EAGAIN);
}

void File::close() {
  if (::close(std::exchange(handle_, -1)) != 0 && errno != EINTR) fail("cannot write ");
}

Mapping File::mapToRead() const {
  const std::size_t bytes = size();
  return {mapPages(bytes, PROT_READ, MAP_SHARED, handle_), bytes};
}

Mapping File::mapToWrite(std::size_t size) {
  errno = ::posix_fallocate(handle_, 0, static_cast<off_t>(size));
  if (errno != 0) fail("cannot make room for ");
  return {mapPages(size, PROT_READ | PROT_WRITE, MAP_SHARED, handle_), size};
}

std::string fileIdentity(const Path& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot open " + path.string());
  }
  // The device number is left out: it differs between machines that mount the same folder.
  std::string identity = std::filesystem::weakly_canonical(path).string();
  for (const std::int64_t part : {static_cast<std::int64_t>(status.st_ino), status.st_size, status.st_mtim.tv_sec,
                                  status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec}) {
    identity += ":" + std::to_string(part);
  }
  return identity;
}

bool isOutOfSpace(std::error_code code) {
  return code == std::errc::no_space_on_device || code == std::errc::file_too_large || code.value() == EDQUOT;
}

}  // namespace warpline
