#pragma once

#include <string>
#include <string_view>

#include "timeline/platform/file.h"

namespace warpline {

inline constexpr std::string_view kSqliteMagic{"SQLite format 3\0", 16};

/// Throws an InputError if the file is shorter than its header says.
void refuseIfTruncated(const Path& path);

/// Whether a write-ahead log or a rollback journal beside the file holds changes that a reader must see.
[[nodiscard]] bool hasLiveJournal(const Path& path);
/// Copies the database and its journal into `folder`, and returns the copy's path.
[[nodiscard]] Path copyWithJournal(const Path& path, const Path& folder);

[[nodiscard]] std::string databaseUri(const Path& path);

}  // namespace warpline
