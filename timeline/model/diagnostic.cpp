#include "timeline/model/diagnostic.h"

#include <algorithm>

namespace warpline {
namespace {

constexpr auto kCatalog = std::to_array<ProblemInfo>({
    {Problem::PartialLoad, "partial_load", Severity::Warning, "Only a part of the trace was loaded, as asked."},
    {Problem::CutShort, "cut_short", Severity::Warning,
     "The file ends early. Everything up to the last whole event was read."},
    {Problem::DamagedData, "damaged_data", Severity::Warning,
     "A part of the file is damaged. What could be read is shown, but it may be incomplete or wrong."},
    {Problem::UnreadableEvent, "unreadable_event", Severity::Warning, "Events that could not be read were left out."},
    {Problem::RepairedEvent, "repaired_event", Severity::Warning, "Text that is not valid JSON was repaired."},
    {Problem::BadText, "bad_text", Severity::Warning, "Bytes that are not valid UTF-8 were replaced in names."},
    {Problem::LongText, "long_text", Severity::Warning, "Names of more than 1 MiB were cut."},
    {Problem::NotFinite, "not_finite", Severity::Warning, "Counter samples that are no finite number were left out."},
    {Problem::MissingTime, "missing_time", Severity::Warning,
     "Records without a time were left out. The recorder's buffers may have run full."},
    {Problem::ReversedTime, "reversed_time", Severity::Warning, "Records that end before they start were left out."},
    {Problem::AbsurdTime, "absurd_time", Severity::Warning,
     "Records whose times lie far outside the rest of the trace were left out."},
    {Problem::UnclosedRange, "unclosed_range", Severity::Warning,
     "Ranges that were never closed are shown up to the end of the trace."},
    {Problem::UnopenedRange, "unopened_range", Severity::Warning, "Ends of ranges that have no start were left out."},
    {Problem::DanglingId, "dangling_id", Severity::Warning,
     "Records refer to names that the file does not hold; they are named by their ids."},
    {Problem::IncompleteTable, "incomplete_table", Severity::Warning,
     "Tables that lack a column for their times were left out."},
    {Problem::IncompleteRecording, "incomplete_recording", Severity::Warning,
     "The recording is incomplete: a process ended abruptly, or its recording did."},
    {Problem::RecorderLostData, "recorder_lost_data", Severity::Warning,
     "The recorder reported an error, or that it may have lost events."},
    {Problem::RecorderMessage, "recorder_message", Severity::Info, "The recorder left warnings."},
    {Problem::NoKernels, "no_kernels", Severity::Info, "The trace has no kernels."},
    {Problem::UnlinkedKernels, "unlinked_kernels", Severity::Info,
     "Kernels have no launch call: it was made before recording began, or calls were not recorded."},
    {Problem::ClockOffset, "clock_offset", Severity::Info,
     "All GPU work lies over a second from its launch calls. The recorder's two clocks probably disagree, so queue "
     "times and the causes of idle time are unknown."},
    {Problem::OpaqueGraphs, "opaque_graphs", Severity::Info,
     "Graphs were recorded whole, without their kernels. To see those, record without --graphs whole, or give nsys "
     "--cuda-graph-trace=node."},
    {Problem::UnknownGpu, "unknown_gpu", Severity::Info,
     "The file does not describe an NVIDIA GPU for these kernels, so their occupancy is unknown."},
    {Problem::NotShown, "not_shown", Severity::Info, "The file holds records of kinds that Warpline does not show."},
    {Problem::OverlongKernel, "overlong_kernel", Severity::Warning,
     "Kernels are recorded as longer than they can have run. Totals, busy time and findings include them."},
    {Problem::SkippedFile, "skipped_file", Severity::Info, "Files that are no traces were skipped."},
    {Problem::DuplicateFile, "duplicate_file", Severity::Warning,
     "Files that hold the same trace as another count once."},
    {Problem::MissingRanks, "missing_ranks", Severity::Info, "Ranks of the job are not among the files."},
    {Problem::OnlyInExport, "only_in_export", Severity::Info,
     "The report holds records that Warpline does not decode. An export may show them: add --use-nsys, or choose File "
     "› Reload through nsys."},
    {Problem::UnknownGpuRecords, "unknown_gpu_records", Severity::Warning,
     "The report holds GPU records of an unknown kind, so GPU work may be missing. To have nsys decode them, add "
     "--use-nsys, or choose File › Reload through nsys."},
    {Problem::MeasuredLaunches, "measured_launches", Severity::Info,
     "Launches ran under hardware counters. They have a row of their own, and the measuring is left out of statistics, "
     "idle time, steps and predictions."},
    {Problem::NoTimeline, "no_timeline", Severity::Info,
     "The file has counters but no start times, so its launches are laid end to end. Open it together with a trace to "
     "attach them to that trace's kernels."},
    {Problem::LostKernels, "lost_kernels", Severity::Warning,
     "Launch calls have no kernel. The profiler has lost those records, perhaps because its buffers were full, or the "
     "launches failed. Steps with such launches are not judged."},
    {Problem::MemorySnapshot, "memory_snapshot", Severity::Info,
     "The file is a memory snapshot, which has allocations but no kernels. Open it together with a trace of the same "
     "run to see both."},
});

static_assert(kCatalog.size() == indexOf(Problem::Count));
static_assert(std::ranges::is_sorted(kCatalog, {}, &ProblemInfo::problem));

}  // namespace

const ProblemInfo& infoOf(Problem problem) { return kCatalog.at(indexOf(problem)); }

}  // namespace warpline
