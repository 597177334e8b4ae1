// libFuzzer's entry points. `./dev fuzz` names the target and its corpus in the environment.

#include "tests/fuzz/targets.h"
#include "tests/support/run_tests.h"
#include "timeline/platform/folders.h"

using namespace warpline;

namespace {

const fuzz::Target& chosenTarget() {
  static const auto kChosen =
      std::ranges::find(fuzz::targets(), environmentVariable("WARPLINE_FUZZ_TARGET").value_or(""), &fuzz::Target::name);
  if (kChosen == fuzz::targets().end()) throw std::invalid_argument("WARPLINE_FUZZ_TARGET names no target");
  return *kChosen;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  test::isolateUserFolders();
  if (const std::optional<std::string> corpus = environmentVariable("WARPLINE_FUZZ_CORPUS")) {
    int number = 0;
    for (const std::string& seed : chosenTarget().seeds())
      test::writeFile(seed, Path(*corpus) / ("seed" + std::to_string(++number)));
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  chosenTarget().take({reinterpret_cast<const char*>(data), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
