#pragma once

#include <QImage>
#include <QString>
#include <QStringList>

#include "timeline/platform/file.h"
#include "timeline/store/load_options.h"

namespace warpline {

class Background;

struct ScreenshotRequest {
  QStringList files;
  QString output;
  /// "1600x960".
  QString size;
  /// If not empty, the heaviest kernel with this in its name is selected and zoomed to.
  QString select;
  LoadOptions load;
  /// Otherwise only a picture or an empty file is replaced.
  bool replacesAnything = false;
  /// If not empty, the id of the tab to show. What if shows the fix that the verdict names.
  QString tab;
  /// If not empty, the run that `files` are compared with.
  QString after;
};

/// Writes a PNG of the whole window, in the current theme, once it has nothing left to do. Throws an InputError.
void takeScreenshot(const ScreenshotRequest& request);

/// Atomically. Throws std::system_error.
void savePng(const QImage& image, const Path& target);

/// Handles events until no work is under way.
void waitUntilIdle(Background& background);

}  // namespace warpline
