#pragma once

#include <optional>
#include <string>

#include "importers/sqlite/database.h"
#include "timeline/base/job.h"
#include "timeline/platform/file.h"
#include "timeline/store/load_options.h"

namespace warpline {

struct ImportOptions {
  /// The `nsys` that converts Nsight Systems reports; if empty, one is looked for.
  Path nsys;
  LoadOptions load;
};

/// A file that is about to be imported, with what formats recognize it by. That is its content, since endings lie.
class TraceFile {
 public:
  /// Throws an InputError if the file is empty.
  TraceFile(Path path, ImportOptions options, Job& job);

  [[nodiscard]] const Path& path() const { return path_; }
  [[nodiscard]] const ImportOptions& options() const { return options_; }
  [[nodiscard]] Job& job() const { return job_; }
  /// Its first few kilobytes, unpacked, and in UTF-8 if it is text.
  [[nodiscard]] std::string_view head() const { return head_; }
  /// Throws an InputError if the file is compressed, which a format that is not read from front to back cannot be.
  void requireUncompressed() const;
  /// Null if it is no SQLite database. Throws an InputError if it is a damaged one.
  [[nodiscard]] Database* database();

  /// Tells the job that reading begins, after any work that must come before it.
  void beginReading();

 private:
  Path path_;
  ImportOptions options_;
  Job& job_;
  std::string head_;
  bool isCompressed_ = false;
  std::optional<Database> database_;
};

}  // namespace warpline
