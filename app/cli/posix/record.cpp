#include <fmt/core.h>

#include <algorithm>
#include <regex>
#include <sstream>

#include "app/cli/record_options.h"
#include "app/files/open_run.h"
#include "app/files/recordings.h"
#include "app/recorder/output_name.h"
#include "app/recorder/record_program.h"
#include "timeline/analysis/diagnosis/diagnosis.h"
#include "timeline/analysis/steps/run_part.h"
#include "timeline/base/number_parsing.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "timeline/platform/process.h"
#include "timeline/store/own_recordings.h"

namespace warpline {
namespace {

namespace fs = std::filesystem;

constexpr std::uint32_t kDefaultKinds =
    spool::kKernels | spool::kTransfers | spool::kCalls | spool::kWaits | spool::kAllocations | spool::kNvtx;
constexpr auto kKinds = std::to_array<std::pair<std::string_view, std::uint32_t>>({
    {"kernels", spool::kKernels},
    {"copies", spool::kTransfers},
    {"calls", spool::kCalls},
    {"waits", spool::kWaits},
    {"allocations", spool::kAllocations},
    {"nvtx", spool::kNvtx},
    {"polling", spool::kCalls | spool::kPolling},
    {"all", kDefaultKinds | spool::kPolling},
});
Duration secondsOf(std::string_view option, const std::optional<std::string>& text) {
  if (!text) return {};
  const std::optional<Duration> parsed = parseDuration(parseScaled(*text, 0) ? *text + "s" : *text);
  if (!parsed || parsed->ns < 0 || *parsed > kSecond * 100'000'000)
    throw InputError(fmt::format("{}: '{}' is not a length of time.", option, *text),
                     "Give seconds, or a number with ms or s.");
  return *parsed;
}

std::uint32_t kindsOf(const std::optional<std::string>& text) {
  if (!text) return kDefaultKinds;
  std::uint32_t kinds = 0;
  std::istringstream list(*text + ",");
  for (std::string word; std::getline(list, word, ',');) {
    const auto kind = std::ranges::find(kKinds, trimmed(word), [](const auto& entry) { return entry.first; });
    if (kind == kKinds.end())
      throw InputError("--trace: there is no kind '" + word + "'.", std::string("Use ") + kKindList + ".");
    kinds |= kind->second;
  }
  return kinds;
}

/// The program may change its folder, so the pattern is made absolute.
std::string absolutePattern(const std::string& output) {
  return (Path(asOutputPattern(fs::current_path().string())) / output).lexically_normal();
}

void planCounters(const RecordOptions& given, spool::Plan& plan) {
  const bool measures = given.counters || given.measuredKernels || given.budget;
  if (!measures && !given.samplesKernels) return;
  if ((plan.settings.traced & spool::kKernels) == 0)
    throw InputError(
        fmt::format("{} needs kernels among the kinds of --trace.", measures ? "--counters" : "--kernel-samples"));
  plan.settings.traced |= spool::kKernelSamples;
  if (!measures) return;
  const bool isFull = given.counters == "full";
  const Duration budget =
      given.budget ? secondsOf("--counters-budget", given.budget) : kMillisecond * (isFull ? 30'000 : 10'000);
  if (budget.ns == 0) throw InputError("--counters-budget must be more than 0.");
  plan.counters = {budget.ns, isFull ? spool::CounterMode::Full : spool::CounterMode::Overview};
  plan.measuredKernels = given.measuredKernels.value_or("");
  try {
    static_cast<void>(std::regex(plan.measuredKernels));
  } catch (const std::regex_error& error) {
    throw InputError("--counters-kernel: '" + plan.measuredKernels + "' is not a regular expression.", error.what());
  }
}

void planStacks(const RecordOptions& given, spool::Settings& settings) {
  constexpr std::int64_t kUsualRate = 500;
  constexpr std::int64_t kHighestRate = 10'000;
  // Without calls, nothing ties the host's samples to the GPU's work.
  const std::int64_t rate = given.hostSamples.value_or((settings.traced & spool::kCalls) != 0 ? kUsualRate : 0);
  if (rate < 0 || rate > kHighestRate)
    throw InputError(fmt::format("--host-samples must be from 0 to {} a second.", kHighestRate));
  settings.hostSamplesPerSecond = static_cast<std::uint32_t>(rate);
  if (given.stacks == "none") return;
  if ((settings.traced & spool::kCalls) != 0) {
    settings.traced |= given.stacks == "all" ? spool::kStacks : spool::kStacks | spool::kFewerStacks;
  } else if (given.stacks) {
    throw InputError("--stacks needs calls among the kinds of --trace.");
  }
}

spool::Plan planOf(const RecordOptions& given, const std::string& output) {
  if (given.captureRange == "") throw InputError("--capture-range needs a name.");
  spool::Plan plan{{.delay = secondsOf("--delay", given.delay).ns, .traced = kindsOf(given.kinds)},
                   absolutePattern(output),
                   hostName(),
                   given.captureRange.value_or("")};
  planStacks(given, plan.settings);
  if (given.graphs == "whole") plan.settings.traced |= spool::kWholeGraphs;
  planCounters(given, plan);
  if (given.captureRange)
    plan.settings.capture =
        plan.captureRange == "cudaProfilerApi" ? spool::Capture::ProfilerCalls : spool::Capture::NvtxRange;
  const std::optional<std::string> name = expandOutputName(plan.pattern, plan.host, processId());
  if (!name)
    throw InputError("-o: '" + output + "' has a % that means nothing.",
                     "Use %p, %h, %q{VAR}, or %% for a percent sign.");
  if (!Path(*name).has_filename() || (fs::exists(*name) && !fs::is_regular_file(*name)))
    throw InputError(*name + " is not a file.", "Give -o a name such as run.sqlite.");
  if (fs::exists(*name) && !given.overwrites)
    throw InputError(*name + " exists.", "Choose another name, or add --force to replace it.");
  plan.settings.origin = std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
  return plan;
}

/// Without -o, the name is the first of run.sqlite, run-2.sqlite and so on that is free. Making its folder claims it,
/// so that ranks which start together each get their own.
SpoolFolder startFolder(const RecordOptions& given) {
  if (given.command.empty())
    throw InputError("record needs a program to run.", "For example: warpline record -- ./app");
  if (given.output == "") throw InputError("-o needs a name, such as run.sqlite.");
  if (given.output) return SpoolFolder::create(planOf(given, *given.output));
  for (int number = 1;; ++number) {
    const std::string name = number == 1 ? "run.sqlite" : fmt::format("run-{}.sqlite", number);
    if (fs::exists(fs::symlink_status(name))) continue;
    try {
      return SpoolFolder::create(planOf(given, name));
    } catch (const InputError&) {
      if (!fs::exists(name + SpoolFolder::kEnding)) throw;
    }
  }
}

/// The recording is whole even if this fails, so that is no error.
void reportVerdict(const std::vector<Conversion>& written, const MessageSink& report) {
  std::vector<Path> files;
  for (const Conversion& trace : written) {
    if (trace.kernels + trace.wholeGraphs > 0) files.push_back(trace.trace);
  }
  if (files.empty()) return;
  try {
    Job job;
    const ReportRequest request{.traces = openRun(files, {}, job), .scope = {.part = RunPart::SteadySteps}};
    const Diagnosis diagnosis = diagnose(narrowed(request, job), job);
    report(diagnosis.verdict);
    if (const Finding* first = diagnosis.headline()) report(first->message + " " + std::string(first->advice));
  } catch (const std::runtime_error& error) {
    report(std::string("There is no verdict. ") + error.what());
  }
}

/// Gives a new recording the name that `--force` asked for, unless that would lose something.
void takeWantedName(Conversion& written, const MessageSink& report) {
  if (const std::optional<std::string> refusal = replaceWithRecording(written.trace, written.wantedName))
    return report(*refusal);
  written.trace = written.wantedName;
}

std::vector<Conversion> finish(const SpoolFolder& folder, const std::string& interruption, bool overwrites,
                               const MessageSink& report) {
  std::vector<Conversion> written;
  try {
    written = folder.finish(interruption);
  } catch (const std::runtime_error& error) {
    throw InputError(error.what(), "The events are kept. When that is fixed, run: warpline record --recover " +
                                       shellQuoted(folder.path()));
  }
  // A launcher such as torchrun gets a file of its own, in which no kernel is to be expected.
  const bool hasKernels = std::ranges::any_of(
      written, [](const Conversion& trace) { return trace.kernels + trace.measuredLaunches + trace.wholeGraphs > 0; });
  for (Conversion& trace : written) {
    if (overwrites && trace.trace != trace.wantedName) takeWantedName(trace, report);
    rememberOwnRecording(trace.trace);
    for (const std::string& reason : trace.breaks) report("The trace is incomplete. " + reason);
    for (const std::string& warning : trace.warnings) report(warning);
    if (!hasKernels && trace.breaks.empty())
      report(
          trace.cudaProcesses == 0
              ? "No process started CUDA. If the program should have used a GPU, see: warpline record --check"
              : "No kernel was recorded. Check --delay, --capture-range and --trace, and see: warpline record --check");
    std::vector<std::string> contents{formatCount(trace.kernels, "kernel")};
    if (trace.wholeGraphs > 0) contents.push_back(formatCount(trace.wholeGraphs, "whole graph"));
    if (trace.measuredLaunches > 0)
      contents.push_back("the counters of " + formatCount(trace.measuredLaunches) + " more");
    report(fmt::format("Wrote {}, with {}.", trace.trace.string(), joined(contents, " and ")));
  }
  return written;
}

ExitStatus record(const RecordOptions& given, const MessageSink& report) {
  const Duration duration = secondsOf("--duration", given.duration);
  if (given.duration && duration.ns == 0) throw InputError("--duration must be more than 0.");
  SpoolFolder folder = startFolder(given);
  const spool::Plan& plan = folder.plan();
  ProgramEnd end;
  try {
    end =
        recordProgram(given.command, folder,
                      given.duration ? std::optional(duration + Duration{plan.settings.delay}) : std::nullopt, report);
  } catch (const std::runtime_error&) {
    folder.removeIfEmpty();
    throw;
  }
  if (end.interruption.empty() && folder.hasCuda()) folder.setLaunchCost(measureLaunchCost(plan));
  reportVerdict(finish(folder, end.interruption, given.overwrites, report), report);
  return static_cast<ExitStatus>(end.status);
}

ExitStatus recover(const RecordOptions& given, const MessageSink& report) {
  std::vector<Path> folders(given.command.begin(), given.command.end());
  if (given.output) folders.emplace_back(*given.output);
  for (Path& folder : folders) {
    if (!fs::is_directory(folder)) folder += SpoolFolder::kEnding;
  }
  if (folders.empty())
    std::ranges::copy_if(fs::directory_iterator("."), std::back_inserter(folders),
                         [](const Path& path) { return path.extension() == SpoolFolder::kEnding; });
  if (folders.empty())
    throw InputError("This folder has no unfinished recording.",
                     "Name one: warpline record --recover run.sqlite.spool");
  ExitStatus status = ExitStatus::Done;
  for (const Path& path : folders) {
    try {
      const SpoolFolder folder = SpoolFolder::open(path);
      const bool isCutOff = folder.isBeingWritten();
      folder.stopRecording();
      finish(folder, isCutOff ? "The recording was recovered while the program still ran." : "", given.overwrites,
             report);
    } catch (const std::runtime_error& error) {
      report(error.what());
      status = ExitStatus::BadInput;
    }
  }
  return status;
}

}  // namespace

ExitStatus runRecord(const RecordOptions& given, const Console& console) {
  const MessageSink report = [&](const std::string& line) { console.err("warpline: " + line + "\n"); };
  if (given.timesLaunches) {
    console.out(std::to_string(timeLaunches().ns) + "\n");
    return ExitStatus::Done;
  }
  if (given.recovers && given.checks) throw InputError("--check and --recover do not go together.");
  if (given.recovers) return recover(given, report);
  if (!given.checks) return record(given, report);
  const bool works = checkRecording([&](const std::string& line) { console.out(line + "\n"); });
  console.out(works ? "Recording works.\n" : "Recording does not work here.\n");
  return works ? ExitStatus::Done : ExitStatus::BadInput;
}

}  // namespace warpline
