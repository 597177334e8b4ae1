#pragma once

#include <memory>

#include "timeline/base/job.h"
#include "timeline/model/trace.h"
#include "timeline/platform/file.h"

// A store is its columns one after the other, each at a multiple of 64 bytes; then a checksum for each 64 KiB of that;
// then where each column lies; then a trailer that vouches for those two lists. It is in the machine's byte order.

namespace warpline {

/// Raise this whenever an importer, the builder or the file's layout gives other bytes, so that caches are rebuilt.
inline constexpr std::uint32_t kStoreVersion = 20;

/// The file appears whole or not at all.
void writeStore(TraceColumns columns, const Path& path, Job& job);

inline constexpr const char* kStoreEnding = ".warpline";

/// A store in the cache is removed when it is found damaged, now or later, so that it will be rebuilt.
enum class IfDamaged : std::uint8_t { Remove, Keep };

/// Maps a store, reading only its end. Throws DamagedCache if it is cut, altered or of another version.
[[nodiscard]] std::shared_ptr<const Trace> openStore(const Path& path, IfDamaged policy = IfDamaged::Remove);

}  // namespace warpline
