#include "app/recorder/recorder_library.h"

#include "timeline/base/errors.h"
#include "timeline/platform/folders.h"

namespace warpline {

Path recorderLibrary() {
  if (kIsWindows) refuseToRecordOnWindows();
  constexpr const char* kName = "libwarpline-recorder.so";
  if (const auto chosen = environmentVariable("WARPLINE_RECORDER")) {
    if (std::filesystem::is_regular_file(*chosen)) return std::filesystem::absolute(*chosen);
    throw InputError("WARPLINE_RECORDER names " + *chosen + ", which is not there.");
  }
  for (const Path& folder : {programFolder(), programFolder().parent_path() / "lib/warpline"}) {
    if (std::filesystem::exists(folder / kName)) return folder / kName;
  }
  throw InputError(
      std::string("This Warpline was built without its recorder, ") + kName + ".",
      "Install the CUDA Toolkit 12.8 or later, with CUPTI and NVTX, and build again. Or record with: nsys profile");
}

void refuseToRecordOnWindows() {
  throw InputError("Warpline's recorder runs only on Linux.",
                   "Record on a Linux host with --on HOST; or run the program and Warpline under WSL 2; or record with "
                   "Nsight Systems (nsys profile app.exe), and open its report here.");
}

}  // namespace warpline
