#pragma once

#include "importers/common/trace_file.h"

namespace warpline {

/// For a file that no importer recognizes: throws an InputError that says what it is, and what to do instead.
[[noreturn]] void refuseUnknownFile(TraceFile& file);

}  // namespace warpline
