#include "timeline/platform/process.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cctype>
#include <cstdlib>

#include "timeline/platform/folders.h"
#include "timeline/platform/windows/win32.h"

namespace warpline {
namespace {

/// As the C library splits a command line: backslashes are doubled only before a quote.
std::wstring asArgument(std::wstring_view word) {
  std::wstring quoted = L"\"";
  std::size_t backslashes = 0;
  for (const wchar_t c : word) {
    if (c == L'"') quoted.append(backslashes + 1, L'\\');
    backslashes = c == L'\\' ? backslashes + 1 : 0;
    quoted += c;
  }
  return quoted.append(backslashes, L'\\') + L'"';
}

[[noreturn]] void failToRun(const Path& program) {
  const std::error_code code = lastError();
  throw std::system_error(code, "cannot run " + program.string());
}

struct Started {
  OwnedHandle process;
  /// With JobEnd::Kill, closing it ends the process and all that it has started.
  OwnedHandle job;
};

enum class JobEnd : std::uint8_t { Kill, LeaveRunning };

/// `streams` are its standard input, output and error.
Started start(const Path& program, const std::vector<std::string>& arguments, std::array<HANDLE, 3> streams, JobEnd end,
              bool ignoresCtrlC = false) {
  std::wstring line = asArgument(program.native());
  for (const std::string& argument : arguments) line += L" " + asArgument(toUtf16(argument));
  for (HANDLE stream : streams) ::SetHandleInformation(stream, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  STARTUPINFOW startup{.cb = sizeof startup,
                       .dwFlags = STARTF_USESTDHANDLES,
                       .hStdInput = streams[0],
                       .hStdOutput = streams[1],
                       .hStdError = streams[2]};
  // A console program that the window starts would otherwise get a console window of its own.
  const DWORD flags = CREATE_SUSPENDED | (::GetConsoleWindow() == nullptr ? CREATE_NO_WINDOW : 0) |
                      (ignoresCtrlC ? CREATE_NEW_PROCESS_GROUP : 0);
  PROCESS_INFORMATION made{};
  if (::CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, TRUE, flags, nullptr, nullptr, &startup,
                       &made) == 0)
    failToRun(program);
  const OwnedHandle thread(made.hThread);
  Started started{OwnedHandle(made.hProcess),
                  OwnedHandle(end == JobEnd::Kill ? ::CreateJobObjectW(nullptr, nullptr) : nullptr)};
  if (started.job) {
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
    ::SetInformationJobObject(started.job.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits);
    ::AssignProcessToJobObject(started.job.get(), started.process.get());
  }
  ::ResumeThread(thread.get());
  return started;
}

int exitStatusOf(HANDLE process) {
  DWORD status = 0;
  ::GetExitCodeProcess(process, &status);
  return static_cast<int>(status);
}

struct Pipe {
  OwnedHandle readEnd;
  OwnedHandle writeEnd;
};

Pipe openPipe(const Path& program) {
  // Nothing wakes the reader of a pipe, so it must hold what comes between two looks.
  constexpr DWORD kPipeBytes = 1 << 22;
  HANDLE readEnd = nullptr;
  HANDLE writeEnd = nullptr;
  if (::CreatePipe(&readEnd, &writeEnd, nullptr, kPipeBytes) == 0) failToRun(program);
  return {OwnedHandle(readEnd), OwnedHandle(writeEnd)};
}

/// False if nothing was there to read.
bool readReady(const OwnedHandle& pipe, std::string& text) {
  DWORD count = 0;
  if (!pipe || ::PeekNamedPipe(pipe.get(), nullptr, 0, nullptr, &count, nullptr) == 0 || count == 0) return false;
  std::string bytes(count, '\0');
  if (::ReadFile(pipe.get(), bytes.data(), count, &count, nullptr) == 0) return false;
  text.append(bytes, 0, count);
  return true;
}

std::atomic<bool> wasInterrupted = false;

BOOL WINAPI noteInterruption(DWORD event) {
  if (event != CTRL_C_EVENT) return FALSE;
  wasInterrupted = true;
  return TRUE;
}

}  // namespace

struct ChildProcess::Running {
  Started started;
  OwnedHandle input;
  OwnedHandle output;
  OwnedHandle errors;
};

ChildProcess::ChildProcess(const Path& program, const std::vector<std::string>& arguments, ChildOptions options)
    : running_(std::make_unique<Running>()) {
  Pipe input = options.isConversation ? openPipe(program) : Pipe{openExisting("NUL", GENERIC_READ)};
  Pipe output = openPipe(program);
  Pipe errors = options.isConversation ? openPipe(program) : Pipe();
  HANDLE errorEnd = (options.isConversation ? errors : output).writeEnd.get();
  running_->started = start(program, arguments, {input.readEnd.get(), output.writeEnd.get(), errorEnd}, JobEnd::Kill,
                            options.ignoresCtrlC);
  running_->input = std::move(input.writeEnd);
  running_->output = std::move(output.readEnd);
  running_->errors = std::move(errors.readEnd);
}

ChildProcess::~ChildProcess() {
  // Its files can be removed only once it has gone.
  constexpr DWORD kLongestWaitMs = 5000;
  ::TerminateJobObject(running_->started.job.get(), 1);
  ::WaitForSingleObject(running_->started.process.get(), kLongestWaitMs);
}

std::optional<int> ChildProcess::poll(std::chrono::milliseconds timeout, std::string& output, std::string& errors) {
  const auto takeOutput = [&] {
    const bool hasOutput = readReady(running_->output, output);
    return readReady(running_->errors, errors) || hasOutput;
  };
  HANDLE process = running_->started.process.get();
  if (takeOutput()) return std::nullopt;
  const bool hasExited = ::WaitForSingleObject(process, static_cast<DWORD>(timeout.count())) == WAIT_OBJECT_0;
  return takeOutput() || !hasExited ? std::nullopt : std::optional(exitStatusOf(process));
}

bool ChildProcess::write(std::string_view bytes) {
  DWORD count = 0;
  return ::WriteFile(running_->input.get(), bytes.data(), static_cast<DWORD>(bytes.size()), &count, nullptr) != 0;
}

void ChildProcess::closeInput() { running_->input.reset(); }

int ChildProcess::id() const { return static_cast<int>(::GetProcessId(running_->started.process.get())); }

InterruptionCatcher::InterruptionCatcher() { ::SetConsoleCtrlHandler(noteInterruption, TRUE); }

InterruptionCatcher::~InterruptionCatcher() { ::SetConsoleCtrlHandler(noteInterruption, FALSE); }

bool InterruptionCatcher::take() { return wasInterrupted.exchange(false); }

void replaceProcess(const Path& program, const std::vector<std::string>& arguments) {
  // An editor that the window has opened must outlive it.
  const Started started =
      start(program, arguments,
            {::GetStdHandle(STD_INPUT_HANDLE), ::GetStdHandle(STD_OUTPUT_HANDLE), ::GetStdHandle(STD_ERROR_HANDLE)},
            JobEnd::LeaveRunning);
  ::WaitForSingleObject(started.process.get(), INFINITE);
  std::_Exit(exitStatusOf(started.process.get()));
}

void lowerThreadPriority(Urgency urgency) {
  ::SetThreadPriority(::GetCurrentThread(),
                      urgency == Urgency::Awaited ? THREAD_PRIORITY_BELOW_NORMAL : THREAD_PRIORITY_LOWEST);
}

int processId() { return static_cast<int>(::GetCurrentProcessId()); }

bool hasEnded(int process) {
  const OwnedHandle handle(::OpenProcess(SYNCHRONIZE, FALSE, static_cast<DWORD>(process)));
  return handle ? ::WaitForSingleObject(handle.get(), 0) == WAIT_OBJECT_0 : ::GetLastError() == ERROR_INVALID_PARAMETER;
}

std::string hostName() { return environmentVariable("COMPUTERNAME").value_or(""); }

bool isExecutable(const Path& path) {
  std::error_code ignored;
  return ::CompareStringOrdinal(path.extension().c_str(), -1, L".exe", -1, TRUE) == CSTR_EQUAL &&
         std::filesystem::is_regular_file(path, ignored);
}

std::optional<Path> findProgram(const std::string& name) {
  for (const Path& folder : Path(name).has_parent_path() ? std::vector<Path>(1) : searchPath()) {
    const Path given = folder / name;
    const Path program = Path(given).replace_extension(".exe");
    std::vector<Path> candidates{given, Path(given) += ".exe"};
    // What editors put on the PATH is a batch file, which starts a program in the folder above or one whose name ends
    // in 64.
    std::error_code ignored;
    for (const char* ending : {".cmd", ".bat"}) {
      if (!std::filesystem::exists(Path(given).replace_extension(ending), ignored)) continue;
      candidates.push_back(absolutePath(given.parent_path() / ".." / program.filename()));
      candidates.push_back(Path(given).replace_extension() += "64.exe");
    }
    if (const auto found = std::ranges::find_if(candidates, isExecutable); found != candidates.end()) return *found;
  }
  return std::nullopt;
}

bool hasDisplay() { return true; }

std::string shellQuoted(const std::string& word) {
  const auto isPlain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view(R"(_-+=./\:)").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, isPlain)) return word;
  std::wstring quoted = L"'";
  // PowerShell takes curly single quotes for straight ones.
  for (const wchar_t c : toUtf16(word)) quoted.append(c == L'\'' || (c >= L'\u2018' && c <= L'\u201B') ? 2 : 1, c);
  return toUtf8(quoted + L"'");
}

}  // namespace warpline
