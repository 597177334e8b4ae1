#include "importers/chrome/chrome_importer.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "importers/chrome/document_scanner.h"
#include "importers/chrome/event_placer.h"
#include "importers/chrome/trace_members.h"
#include "importers/common/ordered_workers.h"
#include "importers/common/text_source.h"
#include "importers/importer.h"
#include "timeline/base/text.h"

// The file is cut wherever an event seems to begin, and workers parse the pieces on the guess that each is a run of
// whole events. A piece's result is used only if it did parse and the piece before it ended between two events; any
// other piece goes through the DocumentScanner, which is slow but cannot be misled.

namespace warpline {
namespace {

struct Worker {
  JsonBatch json;
  EventDecoder decoder;
  bool isValid = false;
  double progress = 0;

  void decode() {
    decoder.clear();
    isValid = json.read(decoder);
  }
};

class ChromeReader {
 public:
  ChromeReader(const Path& path, TraceBuilder& builder, Job& job, std::size_t pieceBytes)
      : builder_(builder),
        job_(job),
        pieceBytes_(pieceBytes),
        source_(path),
        placer_(builder),
        scanner_([&builder](Problem problem, std::string_view example) { builder.report(problem, example); }) {}

  void read(std::int64_t mostPieces = std::numeric_limits<std::int64_t>::max()) {
    std::deque<Worker> workers(workerCount());
    runOrdered(workers.size(), {.take = [&](std::size_t i) { return mostPieces-- > 0 && take(workers[i]); },
                                .work = [&](std::size_t i) { workers[i].decode(); },
                                .commit = [&](std::size_t i) { commit(workers[i]); }});
    scanner_.finish(repairWorker_.json.begin());
    placeRepaired();
    const std::optional<Problem> problem = source_.bytes().problem();
    if (problem)
      builder_.report(*problem,
                      problem == Problem::CutShort ? "the gzip stream has no end" : "the gzip stream fails its checks");
    if (hasUnreadable_ && !isTrace_) {
      throw NotATrace("It is JSON, but not a trace: nothing in its list is like the entries of traceEvents.",
                      kHowToExport);
    }
    placer_.finish(job_);
    if (placer_.sawEpochTimes()) builder_.setWallClock(0);
    readTraceMembers(scanner_.members(), placer_.sawHipCalls(), builder_);
    placer_.places().matchRanks();
  }

 private:
  bool take(Worker& worker) {
    std::string& text = worker.json.begin();
    const std::size_t start = text.size();
    text += std::exchange(remainder_, {});
    if (source_.read(text, pieceBytes_)) {
      const std::size_t cut = lastEventStart(worker.json.text());
      if (cut != std::string_view::npos) {
        remainder_ = text.substr(start + cut);
        text.resize(start + cut);
      }
    }
    worker.progress = source_.bytes().progress();
    return !worker.json.text().empty();
  }

  void commit(const Worker& worker) {
    if (worker.isValid && scanner_.isBetweenEvents()) {
      place(worker);
    } else {
      scanner_.feed(worker.json.text(), repairWorker_.json.begin());
      placeRepaired();
    }
    job_.report(worker.progress);
    bytesWithoutEvents_ += worker.json.text().size();
    if (!hasTimedEvents_) source_.refuseIfFiller(bytesWithoutEvents_);
  }

  void placeRepaired() {
    repairWorker_.decode();
    if (!repairWorker_.isValid)
      builder_.report(Problem::DamagedData, "events that could not be repaired, and up to a megabyte after them");
    place(repairWorker_);
  }

  void place(const Worker& worker) {
    for (const std::string_view text : worker.json.repairedStrings()) builder_.report(Problem::RepairedEvent, text);
    placer_.place(worker.decoder);
    isTrace_ = isTrace_ || !worker.decoder.events().empty();
    hasTimedEvents_ = hasTimedEvents_ || std::ranges::any_of(worker.decoder.events(), [](const DecodedEvent& event) {
                        return event.start != kMissingTime && event.eventClass != EventClass::Metadata;
                      });
    for (const EventDecoder::ProblemCount& found : worker.decoder.problems()) {
      (found.problem == Problem::UnreadableEvent ? hasUnreadable_ : isTrace_) = true;
    }
  }

  TraceBuilder& builder_;
  Job& job_;
  std::size_t pieceBytes_;
  TextSource source_;
  EventPlacer placer_;
  DocumentScanner scanner_;
  Worker repairWorker_;
  std::string remainder_;
  bool isTrace_ = false;
  bool hasUnreadable_ = false;
  bool hasTimedEvents_ = false;
  std::uint64_t bytesWithoutEvents_ = 0;
};

/// XLA's protobuf starts with a line feed and a length, which may happen to be a bracket.
bool looksLikeJson(std::string_view head) {
  const std::string_view text = trimmed(head);
  if (!text.starts_with('{') && !text.starts_with('[')) return false;
  const std::string_view rest = trimmed(text.substr(1));
  return rest.empty() || contains("\"'{}[]-0123456789n", rest.substr(0, 1));
}

}  // namespace

void importChrome(const Path& path, TraceBuilder& builder, Job& job, std::size_t pieceBytes) {
  ChromeReader(path, builder, job, pieceBytes).read();
}

Importer chromeImporter() {
  return {{"chrome"},
          {".json", ".chrome_trace"},
          [](TraceFile& file) { return looksLikeJson(file.head()); },
          [](TraceFile& file, TraceBuilder& builder) {
            file.beginReading();
            importChrome(file.path(), builder, file.job());
          },
          nullptr,
          [](TraceFile& file, TraceBuilder& builder, std::int64_t records) {
            constexpr std::int64_t kRecordsInPiece = 500;
            ChromeReader(file.path(), builder, file.job(), kChromePieceBytes).read(records / kRecordsInPiece + 1);
          }};
}

}  // namespace warpline
