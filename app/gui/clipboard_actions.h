#pragma once

#include "timeline/analysis/launches/tool_command.h"

namespace warpline {

class MainWindow;

void copyWhatHasFocus(MainWindow& window);
void copyFullName(MainWindow& window);
void copyDetails(MainWindow& window);
void copyToolCommand(MainWindow& window, Tool tool);

}  // namespace warpline
