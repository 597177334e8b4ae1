#include "tests/fuzz/file_targets.h"

#include "app/files/export.h"
#include "importers/import_file.h"
#include "importers/open_trace.h"
#include "tests/support/archives.h"
#include "tests/support/files.h"
#include "tests/support/protobuf_traces.h"
#include "tests/support/snapshots.h"
#include "timeline/base/errors.h"

namespace warpline::fuzz {
namespace {

using namespace warpline::test;

constexpr std::string_view kFrameBreak = "\n----\n";

bool takeFile(std::string_view input) {
  const TemporaryFolder folder;
  StoreList stores(folder.path() / "store");
  try {
    Job job;
    importFile(writeFile(input, folder.path() / "input"), "input", {.nsys = folder.path() / "no-nsys"}, stores, job,
               [] {});
  } catch (const InputError&) {
    return false;
  }
  for (const TraceMember& member : stores.members()) {
    if (member.trace)
      reportEverything(std::make_shared<const TraceSet>(std::vector<OpenTrace>{{member.trace, "trace"}}));
  }
  return true;
}

std::vector<Proto*> framesOf(ReportWriter& report) {
  return {&report.recording, &report.counts,  &report.strings,       &report.threads,
          &report.target,    &report.layouts, &report.timeConversion};
}

/// Few changes to a packed file get past its sizes and counts, so the input may also be the frames before packing.
bool takeReport(std::string_view input) {
  if (input.starts_with("NVIDIA")) return takeFile(input);
  const auto takeFrame = [&input] {
    const std::string_view frame = input.substr(0, input.find(kFrameBreak));
    input.remove_prefix(std::min(frame.size() + kFrameBreak.size(), input.size()));
    return Proto(frame);
  };
  ReportWriter report;
  for (Proto* frame : framesOf(report)) *frame = takeFrame();
  while (!input.empty()) report.batches.push_back(takeFrame());
  return takeFile(report.pack());
}

std::string unpackedForm(ReportWriter report) {
  std::string text;
  for (const Proto* frame : framesOf(report)) text.append(frame->bytes()).append(kFrameBreak);
  for (const Proto& batch : report.batches) text.append(batch.bytes()).append(kFrameBreak);
  return text;
}

std::vector<std::string> reportSeeds() {
  ReportWriter other = smallReport();
  other.recording = Proto().numbers(17, {5000, 6000});
  const Proto reading = Proto().message(1, Proto().numbers(1, {1'800'000'000'000'000'000, 4000})).real(2, 1);
  other.timeConversion.message(2, Proto().message(1, Proto().message(3, reading)));
  other.target = Proto().message(
      1, Proto().message(
             2, Proto().message(1, Proto().text(1, "V100").number(3, 16'000).number(9, 80).numbers(22, {7, 0, 0}))));
  other.addEvent(49, 110, Proto().number(3, 2).text(4, "5 events were lost"));
  other.addEvent(119, 125, {});
  return {smallReport().pack(), unpackedForm(smallReport()), unpackedForm(other)};
}

std::vector<std::string> packedSeeds() {
  const std::string json = readFile(dataFile("fuzz/torch.json"));
  const std::string generic = readFile(dataFile("fuzz/generic.json"));
  const std::string tar = archived(
      ArchiveFormat::Tar, {{"a/0.json", json}, {"notes", "text"}, {"link", "a/0.json", true}, {"1.json", generic}});
  const Path exported = newPath("out.sqlite");
  Job job;
  const Traces run = openTraces({writeFile(json), writeFile(smallReport().pack())}, {}, job);
  exportScope({run, {.time = {run->extent().start + Duration{150}, kAllTime.end}}}, exported, Existing::Refuse, job);
  const std::string small = readFile(database("PRAGMA page_size = 512; VACUUM", exported));
  return {compressed(Compression::Zstd, json),
          compressed(Compression::Xz, generic),
          compressed(Compression::Bzip2, smallXSpace()),
          tar,
          gzipped(tar),
          archived(ArchiveFormat::Zip, {{"0.json.gz", gzipped(json)}, {"1.nsys-rep", smallReport().pack()}}),
          small,
          readFile(database(
              "DELETE FROM kernels WHERE rowid > 4; DELETE FROM calls WHERE rowid > 4; PRAGMA page_size = 512; VACUUM",
              dataFile("export_1.sqlite")))};
}

std::vector<std::string> snapshotSeeds() {
  SnapshotWriter snapshot;
  snapshot.reserve(0, 20, true);
  snapshot.reserve(20, 20, true);
  for (int step = 0; step < 5; ++step) {
    snapshot.allocate(30, 2, 10, 3);
    snapshot.allocate(step, 1, 11);
    snapshot.free(30);
  }
  snapshot.runOut(38, 1, 12);
  return {snapshot.pickle(), readFile(dataFile("oom_backward.pickle"))};
}

}  // namespace

Target snapshotTarget() { return {"snapshot", takeFile, snapshotSeeds}; }

Target reportTarget() { return {"report", takeReport, reportSeeds}; }

Target xspaceTarget() {
  return {"xspace", takeFile, [] { return std::vector{smallXSpace(), smallXSpace("AMD")}; }};
}

Target packedTarget() { return {"packed", takeFile, packedSeeds}; }

}  // namespace warpline::fuzz
