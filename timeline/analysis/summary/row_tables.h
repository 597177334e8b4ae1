#pragma once

#include "timeline/table/report_request.h"
#include "timeline/table/table.h"

namespace warpline {

// What the open traces have, whatever the scope.

[[nodiscard]] TablePtr gpuTable(const Question& question);
[[nodiscard]] TablePtr threadTable(const Question& question);

}  // namespace warpline
