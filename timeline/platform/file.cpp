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

}  // namespace

Mapping::Mapping(std::size_t size, int protection, int flags, int descriptor) {
  if (size == 0) return;
  void* address = ::mmap(nullptr, size, protection, flags, descriptor, 0);
  if (address == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "cannot map memory");
  bytes_ = {static_cast<std::byte*>(address), size};
}

Mapping::Mapping(Mapping&& other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}

Mapping& Mapping::operator=(Mapping&& other) noexcept {
  std::swap(bytes_, other.bytes_);
  return *this;
}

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
  Mapping mapping(size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
#ifdef MADV_HUGEPAGE
  // Faulting pages in one by one would be a large part of an import's time.
  if (size > 0) ::madvise(mapping.bytes_.data(), size, MADV_HUGEPAGE);
#endif
  return mapping;
}

File::File(const Path& path, int flags) : descriptor_(::open(path.c_str(), flags | O_CLOEXEC, 0666)), path_(path) {
  if (descriptor_ < 0) fail((flags & O_CREAT) != 0 ? "cannot create " : "cannot open ");
}

File::File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)), path_(std::move(other.path_)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(path_, other.path_);
  return *this;
}

File::~File() {
  struct stat status {};
  if (descriptor_ < 0) return;
  const bool isLastHold = ::fstat(descriptor_, &status) == 0 && status.st_nlink == 0;
  release(isLastHold ? static_cast<std::uint64_t>(status.st_size) : 0,
          [descriptor = descriptor_] { ::close(descriptor); });
}

void File::fail(const char* action) const {
  const int code = errno;
  throw std::system_error(code, std::generic_category(), action + path_.string());
}

File File::openToRead(const Path& path) { return {path, O_RDONLY}; }

File File::openToChange(const Path& path) { return {path, O_RDWR}; }
File File::standardInput() {
  File file;
  file.path_ = "standard input";
  file.descriptor_ = ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
  if (file.descriptor_ < 0) file.fail("cannot open ");
  return file;
}

File File::create(const Path& path) { return {path, O_RDWR | O_CREAT | O_EXCL}; }

File File::createUnnamed(const Path& folder) {
  File file = create(unfinishedName(folder / "scratch"));
  ::unlink(file.path_.c_str());
  return file;
}

std::uint64_t File::size() const {
  struct stat status {};
  if (::fstat(descriptor_, &status) != 0) fail("cannot examine ");
  return static_cast<std::uint64_t>(status.st_size);
}

std::size_t File::read(std::span<char> buffer) {
  std::size_t filled = 0;
  while (filled < buffer.size()) {
    const ssize_t count = ::read(descriptor_, buffer.data() + filled, buffer.size() - filled);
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
        ::pread(descriptor_, buffer.data() + filled, buffer.size() - filled, static_cast<off_t>(offset + filled));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) fail("cannot read ");
    if (count > 0) filled += static_cast<std::size_t>(count);
  }
  return filled;
}

void File::write(ByteSpan bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) fail("cannot write ");
    if (count > 0) bytes = bytes.subspan(static_cast<std::size_t>(count));
  }
}

void File::flushToDisk() {
  if (::fsync(descriptor_) != 0) fail("cannot write ");
}

bool File::tryLock() {
  // A file system without locks is no reason to refuse.
  return (::lseek(descriptor_, 0, SEEK_SET) == 0 && ::lockf(descriptor_, F_TLOCK, 0) == 0) ||
         (errno != EACCES && errno != EAGAIN);
}

bool File::isLockedElsewhere() const {
  return ::lockf(descriptor_, F_TEST, 0) != 0 && (errno == EACCES || errno == EAGAIN);
}

void File::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0 && errno != EINTR) fail("cannot write ");
}

Mapping File::mapToRead() const { return {size(), PROT_READ, MAP_SHARED, descriptor_}; }

Mapping File::mapToWrite(std::size_t size) {
  errno = ::posix_fallocate(descriptor_, 0, static_cast<off_t>(size));
  if (errno != 0) fail("cannot make room for ");
  return {size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_};
}

AtomicFile::AtomicFile(const Path& target)
    : target_(replacedBy(target)), temporary_(target_), file_(File::create(temporary_.path())) {}

void AtomicFile::commit() {
  file_.close();
  moveIntoPlace(temporary_.path(), target_);
}

void TextFile::write(std::string_view text) {
  constexpr std::size_t kLargestPending = std::size_t{1} << 20;
  if ((pending_ += text).size() > kLargestPending) flush();
}

void TextFile::flush() {
  target_.file().write(std::as_bytes(std::span(pending_)));
  pending_.clear();
}

void TextFile::commit() {
  flush();
  target_.commit();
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

Path replacedBy(const Path& path) {
  std::error_code error;
  const Path real = std::filesystem::is_symlink(path, error) ? std::filesystem::canonical(path, error) : path;
  return error ? path : real;
}

void moveIntoPlace(const Path& finished, const Path& target) {
  std::error_code ignored;
  if (const auto old = std::filesystem::status(target, ignored); std::filesystem::exists(old))
    std::filesystem::permissions(finished, old.permissions(), ignored);
  std::filesystem::rename(finished, target);
}

}  // namespace warpline
