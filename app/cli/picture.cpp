#include "app/cli/report_options.h"
#include "app/files/pictures/png_writer.h"
#include "app/files/pictures/timeline_pictures.h"
#include "timeline/base/units.h"
#include "timeline/store/output_target.h"

namespace warpline {
namespace {

/// The time that the user has asked for, or the middle one of the ranges of the name, or else a few typical steps.
TimeRange wantedStretch(const ReportRequest& request, const Job& job) {
  const TraceSet& traces = *request.traces;
  const Scope& scope = request.scope;
  for (const ScopedEvents& events : scope.rangeName ? resolveScope(traces, scope, job) : std::vector<ScopedEvents>()) {
    const std::vector<TimeRange>& windows = events.windows();
    if (!windows.empty()) return traces.clock(events.id()).toShared(windows[windows.size() / 2]);
  }
  return scope.part == RunPart::SteadySteps ? stretchToDraw(request, job) : traces.extent().clippedTo(scope.time);
}

std::string drawScope(const ReportRequest& request) {
  const Job job;
  const TimeRange time = wantedStretch(request, job);
  if (time.empty()) {
    const TimeRange extent = request.traces->extent();
    throw InputError("Nothing lies in that time.",
                     "The trace runs from " + formatTime(extent.start) + " to " + formatTime(extent.end) + ".");
  }
  const TimelinePictures pictures(*request.traces);
  return pngOf(pictures.draw(time, request.scope, job), pictures.legend());
}

}  // namespace

Action declarePicture(Options& options) {
  struct Given {
    std::optional<std::string> output;
    bool overwrites = false;
  };
  const auto given = std::make_shared<Given>();
  options.text("-o,--output", "OUT.png", given->output, "The picture to write, or - for standard output");
  options.flag("--force", given->overwrites, "Replace a file that is there");
  const Action draw =
      declareTraceCommand(options, Inputs::OneRun, [given](const Invocation& invocation, const Console& console) {
        const std::string png = drawScope(invocation.request);
        if (given->output == kStandardStream) {
          console.out(png);
        } else {
          checkTarget(*given->output, pathsOf(*invocation.request.traces),
                      given->overwrites ? Existing::Replace : Existing::Refuse);
          TextFile file(*given->output);
          file.write(png);
          file.commit();
        }
        return ExitStatus::Done;
      });
  return [given, draw](const Console& console) {
    if (given->output.value_or("").empty()) throw InputError("picture needs a file to write.", "Add: -o OUT.png");
    return draw(console);
  };
}

}  // namespace warpline
