#include "app/recorder/record_program.h"

#include <dlfcn.h>

#include "timeline/base/errors.h"
#include "timeline/base/number_parsing.h"
#include "timeline/base/text.h"
#include "timeline/platform/folders.h"
#include "timeline/platform/posix/supervised_program.h"
#include "timeline/platform/process.h"
#include "timeline/platform/unfinished.h"

namespace warpline {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::chrono::milliseconds kLook(50);

void inject(const SpoolFolder& folder, const MessageSink& report) {
  const Path library = recorderLibrary();
  if (const auto other = environmentVariable("CUDA_INJECTION64_PATH"); other && *other != library)
    report("Another profiler is set to load into the program (" + *other + "). Warpline takes its place.");
  setEnvironmentVariable("CUDA_INJECTION64_PATH", library);
  setEnvironmentVariable("NVTX_INJECTION64_PATH", library);
  setEnvironmentVariable(spool::kFolderVariable, folder.path());
}

template <typename Function>
Function* recorderFunction(const char* name) {
  void* library = ::dlopen(recorderLibrary().c_str(), RTLD_NOW);
  void* function = library == nullptr ? nullptr : ::dlsym(library, name);
  if (function == nullptr) throw InputError(std::string("The recorder cannot be loaded: ") + ::dlerror() + ".");
  return reinterpret_cast<Function*>(function);
}

/// Waits for the end of a program that has been asked to, and asks ever more firmly.
void awaitOrKill(SupervisedProgram& program, const MessageSink& report) {
  constexpr std::chrono::seconds kGrace(5);
  for (const int next : {SIGTERM, SIGKILL, 0}) {
    for (const auto until = Clock::now() + kGrace; program.isRunning() && Clock::now() < until;) {
      if (program.wait(kLook)) SupervisedProgram::send(SIGKILL);
    }
    if (!program.isRunning() || next == 0) return;
    report(next == SIGTERM ? "The program still runs; sending SIGTERM. Ctrl+C kills it."
                           : "The program still runs; killing it.");
    SupervisedProgram::send(next);
  }
}

}  // namespace

bool checkRecording(const MessageSink& report) {
  const auto check = recorderFunction<int(void (*)(void*, const char*), void*)>("CheckRecording");
  MessageSink listener = report;
  return check([](void* to, const char* line) { (*static_cast<MessageSink*>(to))(line); }, &listener) != 0;
}

Duration timeLaunches() { return {recorderFunction<std::int64_t()>("MeasureLaunchCost")()}; }

Duration measureLaunchCost(const spool::Plan& plan) {
  constexpr std::chrono::seconds kLongest(10);
  // Where stacks are taken for a sample of the launches, most have none.
  const std::uint32_t asked = plan.settings.traced;
  const std::uint32_t traced = (asked & spool::kFewerStacks) != 0 ? asked & ~spool::kStacks : asked;
  try {
    const TemporaryFolder scratch;
    const SpoolFolder folder = SpoolFolder::create({{.traced = traced}, scratch.path() / "cost"});
    inject(folder, [](const std::string& /*line*/) {});
    ChildProcess program(programFolder() / "warpline", {"record", kLaunchCostFlag});
    std::string output;
    for (const auto until = Clock::now() + kLongest; Clock::now() < until;) {
      if (program.poll(kLook, output))
        return {std::max<std::int64_t>(parseWholeNumber(trimmed(output)).value_or(0), 0)};
    }
  } catch (const std::runtime_error&) {
    // The recording is whole without the figure.
  }
  return {};
}

ProgramEnd recordProgram(const std::vector<std::string>& command, const SpoolFolder& folder,
                         std::optional<Duration> limit, const MessageSink& report) {
  inject(folder, report);
  const Clock::time_point start = Clock::now();
  // Looks since the program itself has ended.
  int looksAfter = 0;
  SupervisedProgram program(command);
  while (program.isRunning() || folder.isBeingWritten()) {
    const std::optional<SupervisedProgram::Interruption> interruption = program.wait(kLook);
    const bool isOver = limit && Clock::now() - start >= std::chrono::nanoseconds(limit->ns);
    if (interruption || isOver) {
      const std::optional<int> ownStatus = program.status();
      folder.stopRecording();
      if (!interruption || !interruption->reachedProgram)
        SupervisedProgram::send(interruption ? interruption->signal : SIGTERM);
      awaitOrKill(program, report);
      if (!interruption) return {ownStatus.value_or(0), {}};
      return {program.status().value_or(128 + SIGKILL), "The recording was interrupted."};
    }
    if (program.status() && ++looksAfter == std::chrono::seconds(1) / kLook) {
      report("The program has ended. Waiting for the processes that it left running; Ctrl+C ends them.");
    }
  }
  const int signal = program.fatalSignal();
  return {program.status().value_or(0), signal == 0 ? ""
                                                    : "The program was ended by signal " + std::to_string(signal) +
                                                          " (" + ::strsignal(signal) + ")."};
}

}  // namespace warpline
