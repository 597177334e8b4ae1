#include "app/recorder/injected/process_end.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <gnu/lib-names.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <cstring>

namespace warpline::injected {
namespace {

std::atomic<void (*)()> saveBeforeEnd = nullptr;

[[noreturn]] void exitAfterSaving(int status) {
  saveBeforeEnd.load()();
  for (;;) ::syscall(SYS_exit_group, status);
}

int execAfterSaving(const char* path, char* const* arguments, char* const* environment) {
  // A search of the PATH tries many files that are not there.
  if (::syscall(SYS_faccessat, AT_FDCWD, path, X_OK) == 0) saveBeforeEnd.load()();
  return static_cast<int>(::syscall(SYS_execve, path, arguments, environment));
}

/// Machine code that jumps to the address in the eight bytes after it.
#if defined(__x86_64__)
constexpr std::array<std::uint8_t, 6> kJump{0xFF, 0x25, 0, 0, 0, 0};  // jmp *0(%rip)
#elif defined(__aarch64__)
constexpr std::array<std::uint32_t, 2> kJump{0x58000050, 0xD61F0200};  // ldr x16, 8; br x16
#else
#error "The recorder knows how to jump only on x86-64 and Arm."
#endif

template <typename Function>
bool redirect(const char* name, Function* replacement) {
  void* library = ::dlopen(LIBC_SO, RTLD_NOW | RTLD_NOLOAD);
  auto* code = static_cast<char*>(library == nullptr ? nullptr : ::dlsym(library, name));
  if (code == nullptr) return false;
  std::array<char, sizeof kJump + sizeof replacement> jump{};
  std::memcpy(jump.data(), kJump.data(), sizeof kJump);
  std::memcpy(jump.data() + sizeof kJump, &replacement, sizeof replacement);

  const std::size_t intoPage = reinterpret_cast<std::uintptr_t>(code) % static_cast<std::size_t>(::getpagesize());
  // Other threads go on running the functions that share the page.
  if (::mprotect(code - intoPage, intoPage + jump.size(), PROT_READ | PROT_WRITE | PROT_EXEC) != 0) return false;
  std::memcpy(code, jump.data(), jump.size());
  __builtin___clear_cache(code, code + jump.size());
  ::mprotect(code - intoPage, intoPage + jump.size(), PROT_READ | PROT_EXEC);
  return true;
}

}  // namespace

bool callBeforeProcessEnds(void (*save)()) {
  saveBeforeEnd = save;
  return redirect("_exit", exitAfterSaving) && redirect("execve", execAfterSaving);
}

}  // namespace warpline::injected
