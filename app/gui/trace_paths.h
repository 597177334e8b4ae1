#pragma once

#include <QFileInfo>

#include "timeline/platform/file.h"
#include "timeline/platform/host_path.h"

namespace warpline {

[[nodiscard]] inline bool isOnHost(const QString& path) { return asHostPath(path.toStdString()).has_value(); }

/// What names the same trace from any folder.
[[nodiscard]] inline QString fullNameOf(const QString& path) {
  return path == kStandardStream || isOnHost(path) ? path : QFileInfo(path).absoluteFilePath();
}

}  // namespace warpline
