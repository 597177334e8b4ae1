#include "app/cli/record_options.h"

#include <memory>

#include "app/recorder/recorder_library.h"

namespace warpline {

RecordOptions::RecordOptions(Options& options) {
  options.words("COMMAND", command, "The program and its arguments, after --");
  options.text("-o,--output", "OUT.sqlite", output,
               "The trace to write (default: a free name such as run.sqlite). %p, %h and %q{VAR} give each process, "
               "host or rank its own");
  options.flag("--force", overwrites, "Replace a file that is there");
  options.text("--on", "HOST[:FOLDER]", host,
               "Run and record on another machine, through ssh, and bring the trace here");
  options.texts("--env", "NAME", variables, "With --on, pass this variable of the environment on to the program");
  options.text(kWaitingFolderFlag, "", waitingFolder, "");
  options.flag("--stop-on-input", stopsOnInput, "");
  options.text("--delay", "SECONDS", delay, "Start recording this long after the program; 500ms works too");
  options.text("--duration", "SECONDS", duration, "Record for this long after the delay, and then end the program");
  options.text("--capture-range", "NAME", captureRange,
               "Record only within NVTX ranges of this name; cudaProfilerApi goes by cudaProfilerStart and Stop");
  options.text("--trace", "KINDS", kinds,
               std::string("With commas, any of ") + kKindList + " (default: all but polling)");
  options.flag("--kernel-samples", samplesKernels,
               "Sample which lines of each kernel take its time, and why. --counters includes this");
  options.optionalChoice(
      "--counters", counters, {"overview", "full"},
      "Measure hardware counters in a few launches of each kernel. An overview, the default, replays no kernel");
  options.text("--counters-kernel", "REGEX", measuredKernels,
               "Measure only kernels whose names match, with all metrics");
  options.text("--counters-budget", "SECONDS", budget,
               "The most time that measuring may take (default: 10, or 30 for full)");
  options.optionalChoice(
      "--stacks", stacks, {"all", "sampled", "none"},
      "Take the stack of every launch, copy, allocation and wait. By default, launches that repeat are sampled");
  options.integer("--host-samples", hostSamples,
                  "Sample the host's threads this many times a second (default: 500; 0 for none)");
  options.choice("--graphs", graphs, {"nodes", "whole"},
                 "Record each kernel of a CUDA graph, or only the whole, which costs far less");
  options.flag(kLaunchCostFlag, timesLaunches, "");
  options.flag("--check", checks, "Say whether this GPU, driver and CUPTI can record");
  options.flag("--recover", recovers,
               "Finish recordings whose `record` was killed: those named, or all in this folder. With --on, fetch "
               "those that were left there");
}

Action declareRecord(Options& options) {
  const auto given = std::make_shared<RecordOptions>(options);
  return [given, options](const Console& console) {
    if (given->waitingFolder) {
      given->output = *given->waitingFolder + "/" + nameOnHost(given->output);
    } else if (given->host) {
      return recordOnHost(*given, options.arguments(), console);
    }
    return runRecord(*given, console);
  };
}

}  // namespace warpline
