#include "importers/unknown_file.h"

#include <algorithm>
#include <array>

#include "timeline/base/errors.h"
#include "timeline/base/text.h"

namespace warpline {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kWhatOpens =
    "Warpline opens Nsight Systems reports and their SQLite exports, nvprof databases, XSpace files, Chrome JSON "
    "from PyTorch, JAX and others, PyTorch's memory snapshots, and Nsight Compute's CSV.";

enum class Where : std::uint8_t { AtStart, Anywhere };

struct Refusal {
  std::string_view mark;
  Where where;
  std::string_view what;
  std::string_view remedy;
};

constexpr auto kRefusals = std::to_array<Refusal>({
    {"NVR\0"sv, Where::AtStart,
     "It is an Nsight Compute report, which holds the counters of single kernels and no timeline.",
     "Export it with: ncu --import REPORT.ncu-rep --csv --page raw. For a timeline, use warpline record or nsys "
     "profile."},
    {"U3w[END]NVIDIA Nsight Systems Stream", Where::AtStart, "It is a raw Nsight Systems capture (.qdstrm).",
     "Turn it into a report with the QdstrmImporter of the same Nsight Systems version: QdstrmImporter -i FILE"},
    {"version https://git-lfs", Where::AtStart, "It is a Git LFS pointer, not the trace itself.",
     "Fetch the trace with: git lfs pull"},
    {"<!DOCTYPE html", Where::Anywhere, "It is a web page; a download may have saved the page instead of the trace.",
     "Download the raw file."},
});

[[noreturn]] void refuseByHead(std::string_view head) {
  for (const Refusal& refusal : kRefusals) {
    if (refusal.where == Where::AtStart ? head.starts_with(refusal.mark) : contains(head, refusal.mark)) {
      throw NotATrace(std::string(refusal.what), std::string(refusal.remedy));
    }
  }
  if (trimmed(head).starts_with('<')) {
    if (!containsIgnoringCase(head, "session") && !containsIgnoringCase(head, "nvidia")) {
      throw NotATrace("It is XML or HTML, not a trace.", std::string(kWhatOpens));
    }
    throw NotATrace(
        "It is a Visual Profiler XML session, which holds settings and no events.",
        "Open the database that the session refers to, or record one with: nvprof -o trace.nvvp ./your_program");
  }
  throw NotATrace("It is not a trace in any format that Warpline knows.", std::string(kWhatOpens));
}

[[noreturn]] void refuseDatabase(const std::vector<std::string>& tables) {
  if (std::ranges::any_of(tables, [](const std::string& table) { return table.starts_with("rocpd_"); })) {
    throw NotATrace("It is a rocpd database from AMD's rocprofiler, which Warpline does not read.",
                    "Record with PyTorch's profiler instead; its JSON traces of AMD GPUs open here.");
  }
  const std::string found =
      tables.empty() ? "It has no tables." : "Its tables: " + oneLine(toValidUtf8(joined(tables, ", ")), 160) + ".";
  throw NotATrace("It is a SQLite database, but neither an Nsight Systems export nor an nvprof profile. " + found,
                  std::string(kWhatOpens));
}

}  // namespace

void refuseUnknownFile(TraceFile& file) {
  if (const Database* database = file.database()) refuseDatabase(database->tables());
  // It may well hold a trace, so it is not one to skip.
  if (file.startsWith("PK\3\4"))
    throw InputError("It is a zip archive that is truncated: it lacks its list of files.", "Copy or pack it again.");
  refuseByHead(file.head());
}

}  // namespace warpline
