#include "app/recorder/injected/spool_writer.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <utility>

#include "app/recorder/injected/clock.h"
#include "app/recorder/injected/thread_names.h"

namespace warpline::injected {

SpoolWriter::SpoolWriter(const std::string& path)
    : descriptor_(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) {
  struct stat status {};
  if (descriptor_ < 0 || ::fstat(descriptor_, &status) != 0) {
    // A process that starts after its recording has ended finds no folder, and has nothing to say.
    if (errno != ENOENT) fail(errno);
    return;
  }
  inode_ = status.st_ino;
  // This kind of lock is not inherited by a fork.
  ::lockf(descriptor_, F_TLOCK, 0);
}

void SpoolWriter::addOverhead(std::string_view name, std::int64_t start) {
  add(spool::Overhead{start, now(), currentThread()}, {name});
}

void SpoolWriter::startBuffering() {
  const std::scoped_lock lock(mutex_);
  buffers_ = true;
}

void SpoolWriter::flush() {
  const std::scoped_lock lock(mutex_);
  writePending();
}

void SpoolWriter::close() {
  const std::scoped_lock lock(mutex_);
  writePending();
  if (descriptor_ >= 0) ::close(std::exchange(descriptor_, -1));
}

bool SpoolWriter::isOpen() {
  const std::scoped_lock lock(mutex_);
  return descriptor_ >= 0;
}

void SpoolWriter::writePending() {
  std::string_view rest = pending_;
  while (descriptor_ >= 0 && !rest.empty()) {
    struct stat status {};
    rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
    ::getrlimit(RLIMIT_FSIZE, &limit);
    if (::fstat(descriptor_, &status) != 0 || status.st_ino != inode_) {
      // The program has closed all files, and the number may now be one of its own.
      descriptor_ = -1;
      fail(EBADF);
    } else if (static_cast<rlim_t>(status.st_size) >= limit.rlim_cur) {
      // Writing would end the program with SIGXFSZ.
      fail(EFBIG);
    } else if (const ssize_t count = ::write(descriptor_, rest.data(), rest.size()); count >= 0) {
      rest.remove_prefix(static_cast<std::size_t>(count));
    } else if (errno != EINTR) {
      fail(errno);
    }
  }
  pending_.clear();
}

void SpoolWriter::fail(int code) {
  ::dprintf(STDERR_FILENO, "warpline: Cannot write the events of process %d: %s. It runs on unrecorded.\n", ::getpid(),
            std::strerror(code));
  if (descriptor_ >= 0) ::close(std::exchange(descriptor_, -1));
}

}  // namespace warpline::injected
