#include "app/recorder/injected/thread_status.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string>
#include <vector>

#include "timeline/base/text.h"

namespace warpline::injected {
namespace {

/// A field of the thread's file `stat`, counted from its name, which may hold spaces. It is empty if there is none.
std::string statField(std::uint32_t thread, std::size_t number) {
  const std::string line = readOfThread(thread, "stat");
  const std::vector<std::string_view> fields =
      split(std::string_view(line).substr(std::min(line.rfind(')'), line.size())), ' ');
  return number < fields.size() ? std::string(fields[number]) : "";
}

bool waitsForFile(long call, Address firstArgument) {
  constexpr std::array kByPath{SYS_openat, SYS_newfstatat, SYS_statx, SYS_getdents64};
  constexpr std::array kByDescriptor{SYS_read, SYS_pread64, SYS_readv, SYS_preadv};
  if (std::ranges::count(kByPath, call) > 0) return true;
  struct stat file {};
  return std::ranges::count(kByDescriptor, call) > 0 && ::fstat(static_cast<int>(firstArgument), &file) == 0 &&
         S_ISREG(file.st_mode);
}

}  // namespace

std::string readOfThread(std::uint32_t thread, const char* name) {
  const int file = ::open(("/proc/self/task/" + std::to_string(thread) + "/" + name).c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return {};
  std::array<char, 1024> text;
  const ssize_t length = ::read(file, text.data(), text.size());
  ::close(file);
  return {text.data(), static_cast<std::size_t>(std::max<ssize_t>(length, 0))};
}

std::optional<ThreadStatus> statusOfThread(std::uint32_t thread) {
  // The line is "running"; or the number of the system call, its arguments if there is a call, and two registers.
  const std::string line = readOfThread(thread, "syscall");
  if (line.starts_with("running")) return ThreadStatus{.isRunning = true};
  const std::vector<std::string_view> words = split(line, ' ');
  if (words.size() < 3) {
    // Some sandboxes have no such file, and a process that has changed its user may not read it.
    const std::string letter = statField(thread, 1);
    return letter.empty() ? std::nullopt : std::optional(ThreadStatus{.isRunning = letter == "R"});
  }
  const auto number = [&](std::size_t i) -> Address { return std::strtoull(words[i].data(), nullptr, 16); };
  const long call = std::strtol(line.c_str(), nullptr, 10);
  return ThreadStatus{.isReading = waitsForFile(call, number(1)),
                      .futex = call == SYS_futex ? number(1) : 0,
                      .stackPointer = number(words.size() - 2),
                      .instruction = number(words.size() - 1)};
}

bool blocksSignal(std::uint32_t thread, int signal) {
  constexpr std::size_t kBlockedField = 30;
  const std::string blocked = statField(thread, kBlockedField);
  return blocked.empty() || (std::strtoull(blocked.c_str(), nullptr, 10) >> (signal - 1) & 1) != 0;
}

}  // namespace warpline::injected
