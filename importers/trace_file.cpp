#include "importers/trace_file.h"

#include <utility>

#include "importers/common/text_source.h"
#include "importers/sqlite/database_file.h"
#include "timeline/base/errors.h"
#include "timeline/base/text.h"

namespace warpline {

TraceFile::TraceFile(Path path, Path name, ImportOptions options, Job& job)
    : path_(std::move(path)), name_(std::move(name)), options_(std::move(options)), job_(job) {
  constexpr std::size_t kHeadBytes = 4096;
  TextSource source(path_);
  for (std::uint64_t blank = 0; head_.size() < kHeadBytes && source.read(head_, kHeadBytes);) {
    if (trimmed(head_).empty()) source.refuseIfFiller(blank += std::exchange(head_, {}).size());
    job.throwIfCanceled();
  }
  isGzip_ = source.bytes().isCompressed();
  if (!trimmed(head_).empty()) return;
  if (source.bytes().problem())
    throw InputError("It is a gzip file that is truncated or damaged before its first byte of content.",
                     "Copy it again.");
  throw NotATrace("The file is empty.",
                  "The profiler may have been stopped before it wrote anything. Record it again.");
}

Database* TraceFile::database() {
  if (!head_.starts_with(kSqliteMagic) && !(head_.size() > 2 && kSqliteMagic.starts_with(head_))) return nullptr;
  if (isGzip_) return nullptr;
  return database_ ? &*database_ : &database_.emplace(path_, job_);
}

void TraceFile::beginReading() {
  // The rest of an import is the builder's.
  constexpr double kReadingShare = 0.75;
  job_.beginStage("Reading", kReadingShare);
}

}  // namespace warpline
