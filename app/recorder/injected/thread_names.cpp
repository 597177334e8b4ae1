#include "app/recorder/injected/thread_names.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <memory>

namespace warpline::injected {

std::uint32_t currentThread() { return static_cast<std::uint32_t>(::syscall(SYS_gettid)); }

void ThreadNames::noteCurrent() {
  std::array<char, 17> name{};
  if (::prctl(PR_GET_NAME, name.data()) == 0) note(currentThread(), name.data());
}

void ThreadNames::noteAll() {
  const std::unique_ptr<DIR, int (*)(DIR*)> tasks(::opendir("/proc/self/task"), ::closedir);
  while (const dirent* task = tasks ? ::readdir(tasks.get()) : nullptr) {
    const auto thread = static_cast<std::uint32_t>(std::atol(task->d_name));
    const int file = thread == 0 ? -1
                                 : ::openat(::dirfd(tasks.get()), (std::string(task->d_name) + "/comm").c_str(),
                                            O_RDONLY | O_CLOEXEC);
    if (file < 0) continue;
    std::array<char, 64> line{};
    const ssize_t length = ::read(file, line.data(), line.size());
    ::close(file);
    if (length > 1) note(thread, {line.data(), static_cast<std::size_t>(length - 1)});
  }
}

void ThreadNames::note(std::uint32_t thread, std::string_view name) {
  const std::scoped_lock lock(mutex_);
  std::string& known = known_[thread];
  if (known == name || name == kOwnThread) return;
  known = name;
  writer_.add(spool::Name{spool::Named::SystemThread, thread}, {name});
}

}  // namespace warpline::injected
