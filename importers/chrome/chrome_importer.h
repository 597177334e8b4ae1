#pragma once

#include "timeline/platform/file.h"
#include "timeline/store/trace_builder.h"

namespace warpline {

/// A piece and its index should fit a core's cache. The result is the same for any size.
inline constexpr std::size_t kChromePieceBytes = std::size_t{256} << 10;

/// Reads Chrome trace JSON, plain or gzip, from PyTorch, XLA, TensorFlow or any other writer. It streams the file on
/// several threads, in memory that does not depend on the file's size.
void importChrome(const Path& path, TraceBuilder& builder, Job& job, std::size_t pieceBytes = kChromePieceBytes);

}  // namespace warpline
