#include "timeline/platform/console.h"

#include <fcntl.h>
#include <io.h>

#include <cerrno>

#include "timeline/platform/unfinished.h"
#include "timeline/platform/windows/win32.h"

namespace warpline {
namespace {

HANDLE handleOf(std::FILE* stream) { return ::GetStdHandle(stream == stdout ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE); }

bool isConsole(HANDLE handle) {
  DWORD mode = 0;
  return ::GetConsoleMode(handle, &mode) != 0;
}

void (*cleanUpAtEnd)() = nullptr;

/// Windows calls it on a thread of its own.
BOOL WINAPI onConsoleEvent(DWORD /*event*/) {
  cleanUpAtEnd();
  // Left to itself, Wine would end the program as if it had succeeded.
  return ::TerminateProcess(::GetCurrentProcess(), STATUS_CONTROL_C_EXIT);
}

}  // namespace

std::vector<std::string> startProgram(int /*argc*/, char** /*argv*/) {
  // The window's program has no console of its own, but reports errors in the one that it was started from.
  ::AttachConsole(ATTACH_PARENT_PROCESS);
  // Output has the same bytes on every system.
  for (std::FILE* stream : {stdout, stderr}) {
    if (::_fileno(stream) >= 0) ::_setmode(::_fileno(stream), _O_BINARY);
  }
  int count = 0;
  wchar_t** words = ::CommandLineToArgvW(::GetCommandLineW(), &count);
  std::vector<std::string> arguments;
  for (int i = 1; i < count; ++i) arguments.push_back(toUtf8(words[i]));
  ::LocalFree(static_cast<void*>(words));
  return arguments;
}

bool writeText(std::FILE* stream, std::string_view text) {
  static const bool kOutputIsConsole = isConsole(handleOf(stdout));
  if (stream == stdout ? !kOutputIsConsole : !isConsole(handleOf(stream)))
    return std::fwrite(text.data(), 1, text.size(), stream) == text.size() &&
           (stream == stdout || std::fflush(stream) == 0);
  const std::wstring wide = toUtf16(text);
  DWORD count = 0;
  if (::WriteConsoleW(handleOf(stream), wide.data(), static_cast<DWORD>(wide.size()), &count, nullptr) != 0)
    return true;
  errno = EIO;
  return false;
}

bool standardInputIsTerminal() { return isConsole(::GetStdHandle(STD_INPUT_HANDLE)); }

bool standardErrorIsTerminal() {
  DWORD mode = 0;
  return ::GetConsoleMode(handleOf(stderr), &mode) != 0 &&
         ::SetConsoleMode(handleOf(stderr), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

void callBeforeInterruption(void (*cleanUp)()) {
  cleanUpAtEnd = cleanUp;
  ::SetConsoleCtrlHandler(onConsoleEvent, TRUE);
}

}  // namespace warpline
