#pragma once

#include <memory>
#include <optional>
#include <string>

#include "importers/sqlite/database.h"
#include "timeline/base/job.h"
#include "timeline/platform/file.h"
#include "timeline/store/cache.h"
#include "timeline/store/load_options.h"

namespace warpline {

struct ImportOptions {
  /// The `nsys` that converts Nsight Systems reports; if empty, one is looked for.
  Path nsys;
  LoadOptions load;
  /// All files that are opened with these options, or a copy of them, stay in the cache together.
  std::shared_ptr<StoresInUse> inUse = std::make_shared<StoresInUse>();
};

/// A file that is about to be imported, with what formats recognize it by. That is its content, since endings lie.
class TraceFile {
 public:
  /// Throws an InputError if the file is empty.
  TraceFile(Path path, Path name, ImportOptions options, Job& job);

  [[nodiscard]] const Path& path() const { return path_; }
  /// What the user knows it by. It differs from path() for what was unpacked, and is never opened.
  [[nodiscard]] const Path& name() const { return name_; }
  [[nodiscard]] const ImportOptions& options() const { return options_; }
  [[nodiscard]] Job& job() const { return job_; }
  /// Its first few kilobytes, out of any gzip, and in UTF-8 if it is text.
  [[nodiscard]] std::string_view head() const { return head_; }
  /// For a format that is not read from front to back: it is unpacked first, and then asked about again.
  [[nodiscard]] bool isGzip() const { return isGzip_; }
  /// False for gzip.
  [[nodiscard]] bool startsWith(std::string_view magic) const { return !isGzip_ && head_.starts_with(magic); }
  /// Null if it is no SQLite database. Throws an InputError if it is a damaged one.
  [[nodiscard]] Database* database();

  /// A position in Importer::members.
  [[nodiscard]] std::size_t member() const { return member_; }
  void chooseMember(std::size_t member) { member_ = member; }

  /// Tells the job that reading begins, after any work that must come before it.
  void beginReading();

 private:
  Path path_;
  Path name_;
  ImportOptions options_;
  Job& job_;
  std::string head_;
  bool isGzip_ = false;
  std::size_t member_ = 0;
  std::optional<Database> database_;
};

}  // namespace warpline
