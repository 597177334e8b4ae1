#pragma once

#include "importers/trace_file.h"

namespace warpline {

/// For a file that no importer recognizes: throws NotATrace that says what it is, and what to do instead.
[[noreturn]] void refuseUnknownFile(TraceFile& file);

}  // namespace warpline
