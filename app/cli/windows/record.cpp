#include "app/cli/record_options.h"
#include "app/recorder/recorder_library.h"

namespace warpline {

ExitStatus runRecord(const RecordOptions& /*given*/, const Console& /*console*/) { refuseToRecordOnWindows(); }

}  // namespace warpline
