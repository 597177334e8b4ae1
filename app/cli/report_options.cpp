#include "app/cli/report_options.h"

#include <fmt/core.h>

#include "app/cli/gpu_options.h"
#include "app/cli/load_flags.h"
#include "app/files/open_run.h"
#include "timeline/analysis/steps/run_part.h"
#include "timeline/base/number_parsing.h"
#include "timeline/base/text.h"

namespace warpline {
namespace {

struct InvocationOptions {
  InvocationOptions(Options& options, Inputs expected) : inputs(expected), load(options) {
    if (inputs == Inputs::OneRun) options.files(files);
    if (inputs == Inputs::TwoRuns)
      options.files(files, "RUNS", "The run before and the run after, each a trace, a folder or a pattern");
    if (inputs == Inputs::OneRunAndQuery)
      options.files(files, "FILE", "Traces, folders or patterns; and last, in quotes, the query");
    options.text("--from", "NS", from,
                 "Only events that start at or after this time; units such as 1.5s or 20ms work too");
    options.text("--to", "NS", to, "Only events that start before this time");
    options.text("--range", "NAME", scope.rangeName, "Only what was launched or called in the ranges of this name");
    options.flag("--whole-trace", takesWholeTrace, "Judge start-up and warm-up too, and not only the steady steps");
    options.flag("--without-warm-up", skipsWarmUp, "Leave start-up and warm-up out of totals too");
    options.text("--step", "NAME", scope.steps.name,
                 "A step is each range of this name, or runs from one launch of this kernel to the next");
    options.integer("--steps", scope.steps.count, "The scope holds this many equal steps");
    options.integer("--gpu", scope.gpu, "Only work on this GPU");
    options.integer("--context", scope.context, "Only work in this context");
    options.integer("--stream", scope.stream, "Only work on this stream");
    options.text("--assume-cc", "X.Y", assumedGpu, "The compute capability of GPUs that the file does not describe");
  }

  Inputs inputs;
  LoadFlags load;
  std::vector<std::string> files;
  std::optional<std::string> from;
  std::optional<std::string> to;
  std::optional<std::string> assumedGpu;
  Scope scope;
  bool takesWholeTrace = false;
  bool skipsWarmUp = false;
};

Time timeOf(std::string_view option, const std::optional<std::string>& text, Time fallback) {
  if (!text) return fallback;
  const std::optional<Duration> parsed = parseDuration(*text);
  if (!parsed)
    throw InputError(fmt::format("{}: '{}' is not a time.", option, *text),
                     "Give nanoseconds, or a number with ns, us, ms or s.");
  return {parsed->ns};
}

RunPart partOf(const InvocationOptions& given) {
  constexpr std::int64_t kMostSteps = 10'000'000;
  const StepChoice& steps = given.scope.steps;
  if (steps.name && steps.count) throw InputError("--step and --steps cannot be combined.");
  if (steps.count && (*steps.count < 1 || *steps.count > kMostSteps))
    throw InputError("--steps takes a number from 1 to 10,000,000.");
  if (given.takesWholeTrace && given.skipsWarmUp)
    throw InputError("--whole-trace and --without-warm-up cannot be combined.");
  if (given.skipsWarmUp) return RunPart::AfterWarmUp;
  return given.takesWholeTrace || given.from || given.to || given.scope.rangeName ? RunPart::All : RunPart::SteadySteps;
}

/// All but the traces.
Invocation invocationOf(const InvocationOptions& given) {
  if (given.inputs == Inputs::TwoRuns && given.files.size() != 2)
    throw InputError("Give two runs: the one before and the one after.",
                     "For a run of several files, give a folder, or a pattern in quotes.");
  if (given.inputs == Inputs::OneRunAndQuery && given.files.size() < 2)
    throw InputError("Give a trace and a query.",
                     "For example: warpline sql run.sqlite 'SELECT name, duration_ns FROM kernels LIMIT 5'");
  Invocation invocation{{.scope = given.scope}, given.inputs == Inputs::OneRunAndQuery ? given.files.back() : ""};
  invocation.request.scope.part = partOf(given);
  invocation.forWindow = given.load.forWindow(given.files);
  TimeRange& time = invocation.request.scope.time;
  time = {timeOf("--from", given.from, kAllTime.start), timeOf("--to", given.to, kAllTime.end)};
  if (time.end < time.start) throw InputError("--to is before --from.");
  if (given.assumedGpu) invocation.request.assumedGpu = requireKnownGpu(*given.assumedGpu).capability;
  return invocation;
}

std::vector<std::string> filesOf(const InvocationOptions& given) {
  return {given.files.begin(), given.files.end() - (given.inputs == Inputs::OneRunAndQuery ? 1 : 0)};
}

std::shared_ptr<const TraceSet> openWithProgress(const InvocationOptions& given, const Console& console) {
  const ImportOptions options{.load = given.load.value()};
  const std::vector<std::string> files = filesOf(given);
  std::shared_ptr<const TraceSet> traces;
  runWithProgress(console, [&](Job& job) {
    traces = given.inputs == Inputs::TwoRuns ? openComparison({files[0]}, {files[1]}, options, job)
                                             : openRun({files.begin(), files.end()}, options, job);
  });
  return traces;
}

void printWarnings(const TraceSet& traces, const Console& console) {
  for (const std::string& warning : warningsAbout(traces)) console.err("warpline: " + warning + "\n");
}

}  // namespace

std::vector<std::string> warningsAbout(const TraceSet& traces) {
  std::vector<std::string> warnings;
  for (const TraceId id : traces.ids()) {
    for (const Notice& notice : traces.noticesOf(id)) {
      const ProblemInfo& info = infoOf(notice.problem);
      const std::string& member = traces.members()[indexOf(id)].member;
      const std::string heading = fmt::format("{}: {}", oneLine(traces.path(id)), member.empty() ? "" : member + ": ");
      if (notice.problem == Problem::DuplicateFile) {
        warnings.push_back(fmt::format("warning: {} {}.", info.message, joined(notice.examples, "; ")));
      } else if (info.severity == Severity::Warning) {
        warnings.push_back(fmt::format("{}warning: {} ({})", heading, info.message, notice.count));
      }
      if (notice.problem == Problem::NoKernels)
        warnings.push_back(fmt::format("{}{} {}", heading, info.message, notice.examples.at(0)));
    }
  }
  return warnings;
}

FormatOption::FormatOption(Options& options) {
  options.choice("--format", format_, {"table", "csv", "json"}, "How to print the result");
}

TableFormat FormatOption::value() const {
  if (format_ == "json") return TableFormat::Json;
  return format_ == "csv" ? TableFormat::Csv : TableFormat::Text;
}

Action declareTraceCommand(Options& options, Inputs inputs,
                           std::function<ExitStatus(const Invocation&, const Console&)> serve, Warnings warnings) {
  const auto given = std::make_shared<InvocationOptions>(options, inputs);
  return [given, options, serve = std::move(serve), warnings](const Console& console) {
    const Invocation parsed = invocationOf(*given);
    // A file that is asked for must be written on this machine.
    if (const auto status =
            options.isGiven("--output") ? std::nullopt : runWhereFilesLie(filesOf(*given), options, console))
      return *status;
    // Output cannot be taken back, so where a cache proves damaged halfway, the next run skips what was written.
    std::size_t written = 0;
    for (std::size_t rebuilds = 0, files = given->files.size();; ++rebuilds) {
      std::size_t made = 0;
      const TextSink out = [&](std::string_view text) {
        made += text.size();
        if (made > written) console.out(text.substr(text.size() - std::min(text.size(), made - written)));
        written = std::max(written, made);
      };
      try {
        Invocation invocation = parsed;
        ReportRequest& request = invocation.request;
        request.traces = openWithProgress(*given, console);
        files = request.traces->size();
        checkScope(*request.traces, request.scope);
        // A step's name is checked here too. Each run of a comparison has a warm-up of its own.
        if (given->inputs != Inputs::TwoRuns && (given->skipsWarmUp || request.scope.steps.name)) {
          const ReportRequest checked = narrowed(request, Job());
          if (given->skipsWarmUp) request = checked;
        }
        const ExitStatus status = serve(invocation, {out, console.err, nullptr, console.flush});
        if (warnings == Warnings::Printed) printWarnings(*request.traces, console);
        return status;
      } catch (const DamagedCache&) {
        if (rebuilds >= files) throw;
      }
    }
  };
}

std::vector<Bookmark> loadBookmarks(const TraceSet& traces, const Console& console) {
  Notes notes = loadNotes(traces);
  for (const std::string& problem : notes.problems) console.err("warpline: warning: " + problem + "\n");
  return std::move(notes.bookmarks);
}

void printTable(const Table& table, TableFormat format, const TextSink& sink) {
  writeTable(table, wholeTable(table, format), format, sink, Job());
}

}  // namespace warpline
