#include "app/cli/report_options.h"

#include <fmt/core.h>

#include <future>

#include "app/cli/load_flags.h"
#include "importers/open_trace.h"
#include "timeline/analysis/steps/steps.h"
#include "timeline/model/text.h"
#include "timeline/model/units.h"

namespace warpline {
namespace {

struct ReportOptions {
  explicit ReportOptions(Options& options) : format(options), load(options) {
    options.files(files);
    options.text("--from", "NS", from,
                 "Only events that start at or after this time; units such as 1.5s or 20ms work too");
    options.text("--to", "NS", to, "Only events that start before this time");
    options.text("--range", "NAME", scope.rangeName, "Only what was launched or called in the ranges of this name");
    options.flag("--without-warm-up", skipsWarmUp, "Only from the first step after the warm-up on");
    options.integer("--gpu", scope.gpu, "Only work on this GPU");
    options.integer("--context", scope.context, "Only work in this context");
    options.integer("--stream", scope.stream, "Only work on this stream");
    options.text("--assume-cc", "X.Y", assumedGpu, "The compute capability of GPUs that the file does not describe");
  }

  FormatOption format;
  LoadFlags load;
  std::vector<std::string> files;
  std::optional<std::string> from;
  std::optional<std::string> to;
  std::optional<std::string> assumedGpu;
  Scope scope;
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

std::shared_ptr<const TraceSet> openWithProgress(const ReportOptions& given, const Console& console) {
  Job job;
  const auto open = [&] {
    return openTraces({given.files.begin(), given.files.end()}, {.load = given.load.value()}, job);
  };
  if (!console.showsProgress) return open();
  std::future<std::shared_ptr<const TraceSet>> opening = std::async(std::launch::async, open);
  constexpr std::string_view kClearLine = "\r\x1B[K";
  while (opening.wait_for(std::chrono::milliseconds(150)) != std::future_status::ready) {
    console.err(fmt::format("{}{}: {:.0f}%", kClearLine, job.stage(), 100 * job.progress()));
  }
  console.err(kClearLine);
  return opening.get();
}

void printWarnings(const TraceSet& traces, const Console& console) {
  for (const TraceId id : traces.ids()) {
    for (const Diagnostic& diagnostic : traces[id].diagnostics()) {
      const ProblemInfo& info = infoOf(diagnostic.problem);
      const std::string heading = fmt::format("warpline: {}: ", traces.path(id));
      if (info.severity == Severity::Warning)
        console.err(fmt::format("{}warning: {} ({})\n", heading, info.message, diagnostic.count));
      if (info.problem == Problem::NoKernels)
        console.err(fmt::format("{}{} {}\n", heading, info.message, traces[id].fullName(diagnostic.examples[0])));
    }
  }
}

}  // namespace

FormatOption::FormatOption(Options& options) {
  options.choice("--format", format_, {"table", "csv", "json"}, "How to print the result");
}

TableFormat FormatOption::value() const {
  if (format_ == "json") return TableFormat::Json;
  return format_ == "csv" ? TableFormat::Csv : TableFormat::Text;
}

GpuLimits requireKnownGpu(std::string_view capability) {
  const std::optional<ComputeCapability> parsed = parseCapability(lowerCase(trimmed(capability)));
  if (const std::optional<GpuLimits> limits = parsed ? limitsOf(*parsed) : std::nullopt) return *limits;
  std::vector<std::string> known;
  for (const GpuLimits& gpu : knownGpus()) known.push_back(toString(gpu.capability));
  throw InputError(
      fmt::format("'{}' is not a compute capability that Warpline knows.", oneLine(toValidUtf8(capability), 40)),
      "It knows " + joined(known, ", ") + ".");
}

Action declareReport(Options& options, Reporter reporter, Warnings warnings) {
  const auto given = std::make_shared<ReportOptions>(options);
  return [given, reporter = std::move(reporter), warnings](const Console& console) {
    Question question{.scope = given->scope};
    question.scope.time = {timeOf("--from", given->from, kAllTime.start), timeOf("--to", given->to, kAllTime.end)};
    if (question.scope.time.end < question.scope.time.start) throw InputError("--to is before --from.");
    if (given->assumedGpu) question.assumedGpu = requireKnownGpu(*given->assumedGpu).capability;

    // Output cannot be taken back, so where the cache proves damaged halfway, the second run skips what was written.
    std::size_t written = 0;
    const auto run = [&] {
      question.traces = openWithProgress(*given, console);
      checkScope(*question.traces, question.scope);
      if (given->skipsWarmUp) question.scope.time = withoutWarmUp(question, Job());
      std::size_t made = 0;
      reporter(question, given->format.value(), [&](std::string_view text) {
        made += text.size();
        if (made > written) console.out(text.substr(text.size() - std::min(text.size(), made - written)));
        written = std::max(written, made);
      });
      if (warnings == Warnings::Printed) printWarnings(*question.traces, console);
    };
    for (std::size_t rebuilds = 0;; ++rebuilds) {
      try {
        run();
        return ExitStatus::Done;
      } catch (const DamagedCache&) {
        if (rebuilds == given->files.size()) throw;
      }
    }
  };
}

Action declareTables(Options& options, std::vector<Grouping> groupings) {
  const auto by = std::make_shared<std::string>(groupings[0].name);
  std::vector<std::string> names(groupings.size());
  std::ranges::transform(groupings, names.begin(), &Grouping::name);
  options.choice("--by", *by, names, "What to group by");
  return declareReport(options, [by, groupings = std::move(groupings)](const Question& question, TableFormat format,
                                                                       const TextSink& sink) {
    printTable(*std::ranges::find(groupings, *by, &Grouping::name)->tabulate(question, Job()), format, sink);
  });
}

void printTable(const Table& table, TableFormat format, const TextSink& sink) {
  writeTable(table, wholeTable(table, format), format, sink, Job());
}

}  // namespace warpline
