#include "timeline/analysis/launches/tool_command.h"

#include "timeline/names/kernel_name.h"

namespace warpline {
namespace {

RowId processOf(const Trace& trace, EventId event) { return trace.row(trace.rowOf(event)).process; }

/// The tools count launches in the order of their calls, which on several streams is not that of their starts.
std::pair<Time, Time> launchOrder(const Trace& trace, EventId kernel) {
  const EventId call = trace.callOf(kernel);
  return {trace.event(call == EventId::None ? kernel : call).start, trace.event(kernel).start};
}

/// The launches before this one, in its process, of the kernels with this function name; or of all, if it is empty.
std::int64_t earlierLaunches(const Trace& trace, EventId kernel, const std::string& function, const Job& job) {
  const auto order = launchOrder(trace, kernel);
  const RowId process = processOf(trace, kernel);
  std::int64_t count = 0;
  for (const KernelRecord& record : trace.kernels()) {
    if (!function.empty() && kernelFunctionName(trace.fullName(record.name)) != function) continue;
    for (const EventId other : trace.launchesOf(record.name).all()) {
      job.throwIfCanceled();
      if (launchOrder(trace, other) < order && processOf(trace, other) == process) ++count;
    }
  }
  return count;
}

std::int64_t earlierCalls(const Trace& trace, const Event& call) {
  std::int64_t count = 0;
  for (const Lane lane : trace.storedLanes()) {
    const Row& row = trace.row(lane.row());
    if (row.kind != RowKind::Calls || row.process != processOf(trace, call.id)) continue;
    const EventSlice earlier = lane.slice({0, lane.firstFrom(call.start)});
    for (std::uint32_t i = 0; i < earlier.size(); ++i) count += earlier[i].name() == call.name ? 1 : 0;
  }
  return count;
}

/// A breakpoint in a kernel is hit by every warp, so launches cannot be counted there. The debugger counts the calls
/// on the host instead, and only then arms the kernel's breakpoint.
std::vector<std::string> debuggerCommand(const Trace& trace, EventId kernel, const std::string& function) {
  std::vector<std::string> steps{"set breakpoint pending on"};
  if (const EventId id = trace.callOf(kernel); id != EventId::None) {
    const Event call = trace.event(id);
    steps.insert(steps.end(), {"break " + std::string(trace.fullName(call.name)),
                               "ignore 1 " + std::to_string(earlierCalls(trace, call)), "run", "delete 1",
                               "break " + function, "continue"});
  } else {
    steps.insert(steps.end(), {"break " + function, "run"});
  }
  std::vector<std::string> words{"cuda-gdb"};
  for (std::string& step : steps) words.insert(words.end(), {"-ex", std::move(step)});
  words.emplace_back("--args");
  return words;
}

}  // namespace

std::vector<std::string> toolCommand(const Trace& trace, EventId kernel, Tool tool, const Job& job) {
  const std::string_view fullName = trace.fullName(trace.event(kernel).name);
  const std::string function = kernelFunctionName(fullName);
  std::vector<std::string> words;
  if (tool == Tool::CudaGdb) {
    words = debuggerCommand(trace, kernel, function);
  } else {
    // The sanitizer's help says that it counts only launches that pass its filter, but version 2025.3 counts all.
    // Without a filter, the count is right either way.
    const bool filters = tool == Tool::NsightCompute;
    words = filters ? std::vector<std::string>{"ncu", "--set", "full", "--kernel-name", function}
                    : std::vector<std::string>{"compute-sanitizer"};
    const std::int64_t skipped = earlierLaunches(trace, kernel, filters ? function : "", job);
    words.insert(words.end(), {"--launch-skip", std::to_string(skipped), "--launch-count", "1"});
  }
  const RowId process = processOf(trace, kernel);
  const std::string_view program = process == RowId::None ? "" : trace.fullName(trace.row(process).label);
  words.emplace_back(program.empty() || program.starts_with('-') ? "./your_program" : program);
  return words;
}

}  // namespace warpline
