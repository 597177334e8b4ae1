#include "app/recorder/injected/thread_names.h"

#include <dirent.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <memory>

#include "app/recorder/injected/thread_status.h"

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
    const std::string line = thread == 0 ? "" : readOfThread(thread, "comm");
    if (line.size() > 1) note(thread, std::string_view(line).substr(0, line.size() - 1));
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
