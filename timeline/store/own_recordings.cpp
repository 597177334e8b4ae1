#include "timeline/store/own_recordings.h"

#include <fmt/format.h>

#include "timeline/platform/folders.h"

namespace warpline {
namespace {

Path markOfRecording(const Path& file) {
  const auto changed = static_cast<std::uint64_t>(std::filesystem::last_write_time(file).time_since_epoch().count());
  return dataFolder() / "recordings" / fmt::format("{:x}-{:x}", std::filesystem::file_size(file), changed);
}

}  // namespace

void rememberOwnRecording(const Path& recording) {
  try {
    writeDataFile(markOfRecording(recording), "");
  } catch (const std::system_error&) {
    // The window then asks before it shows the recording's source.
  }
}

bool isOwnRecording(const Path& file) {
  try {
    return std::filesystem::exists(markOfRecording(file));
  } catch (const std::system_error&) {
    return false;
  }
}

}  // namespace warpline
