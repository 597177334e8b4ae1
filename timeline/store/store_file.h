#pragma once

#include <memory>

#include "timeline/base/job.h"
#include "timeline/model/trace.h"
#include "timeline/platform/file.h"

// A store is its columns one after the other, each at a multiple of 64 bytes; then a checksum for each 64 KiB of that;
// then where each column lies; then a trailer that vouches for those two lists. It is in the machine's byte order.

namespace warpline {

/// Raise this whenever an importer, the builder or the file's layout gives other bytes, so that caches are rebuilt.
inline constexpr std::uint32_t kStoreVersion = 21;

/// The file appears whole or not at all.
void writeStore(TraceColumns columns, const Path& path, Job& job);

inline constexpr const char* kStoreEnding = ".warpline";

/// Maps a store that this machine has written or checked, reading only its end. Throws DamagedCache if it is cut,
/// altered or of another version. It is removed when it is found damaged, now or later, so that it will be rebuilt.
[[nodiscard]] std::shared_ptr<const Trace> openStore(const Path& path);

/// Maps a store that was made elsewhere, after reading all of it as store_check.h says. It is never removed.
[[nodiscard]] std::shared_ptr<const Trace> openForeignStore(const Path& path, const Job& job);

/// A number that differs between stores with different content. It reads only the file's end.
[[nodiscard]] std::uint64_t fingerprintOfStore(const Path& path);

}  // namespace warpline
