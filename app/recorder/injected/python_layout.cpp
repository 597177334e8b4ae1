#include "app/recorder/injected/python_layout.h"

#include <algorithm>
#include <array>

#include "app/recorder/injected/cupti_library.h"
#include "timeline/base/text.h"

namespace warpline::injected {

PythonVersion findPython() {
  static constexpr auto kLayouts = std::to_array<PythonLayout>({
      {9, 176, -1, 24, -1, 24, 32, 104, -1, 40, 104, 112, 120, -1, 1},
      {10, 176, -1, 24, -1, 24, 32, 96, -1, 40, 104, 112, 120, -1, 2},
      {11, 152, -1, 56, 8, 48, 32, 56, 69, 72, 112, 128, 136, 184, 0},
      {12, 136, 24, 56, 0, 8, 0, 56, 70, 68, 112, 128, 136, 192, 0},
      {13, 152, 32, 72, -1, 8, 0, 56, 70, 68, 112, 128, 136, 200, 0},
      {14, 152, 32, 72, -1, 8, 0, 56, 74, 68, 112, 128, 136, 208, 0},
  });
  auto* versionOf = findFunction<const char*()>(RTLD_DEFAULT, "Py_GetVersion");
  if (versionOf == nullptr) return {};
  const std::string version = versionOf();
  const std::string number = version.substr(0, version.find(' '));
  const auto* layout = std::ranges::find_if(
      kLayouts, [&](const PythonLayout& one) { return number.starts_with("3." + std::to_string(one.minor) + "."); });
  // Layouts change until a release, and with these builds.
  const bool isUsual = number.find_first_not_of("0123456789.") == std::string::npos &&
                       !contains(version, "free-threading") && ::dlsym(RTLD_DEFAULT, "_Py_NegativeRefcount") == nullptr;
  if (layout != kLayouts.end() && isUsual && ::dlsym(RTLD_DEFAULT, "_PyRuntime") != nullptr) return {layout};
  return {nullptr, oneLine(version.substr(0, version.find(" (")), 60)};
}

}  // namespace warpline::injected
