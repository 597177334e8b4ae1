#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "timeline/platform/file.h"

namespace warpline {

enum class FileKind : std::uint8_t { Database, NsysReport, Json };

/// Goes by content, since endings lie. For anything else, throws an InputError that says what the file is and what to
/// do instead.
[[nodiscard]] FileKind detectFileKind(const Path& path);

/// The same for a database that is neither Nsight Systems' nor nvprof's.
[[noreturn]] void refuseDatabase(const std::vector<std::string>& tables);

}  // namespace warpline
