#include "timeline/platform/folders.h"

#include <cstdlib>

#include "timeline/platform/windows/win32.h"

namespace warpline {
namespace {

Path userFolder(const char* variable, const char* underHome) {
  const std::optional<std::string> chosen = environmentVariable(variable);
  return (chosen ? Path(*chosen) : homeFolder() / "AppData" / underHome) / "Warpline";
}

/// Access lists are too intricate to ask, so it tries.
bool createWritable(const Path& folder) {
  std::error_code ignored;
  std::filesystem::create_directories(folder, ignored);
  try {
    static_cast<void>(File::createUnnamed(folder));
    return true;
  } catch (const std::system_error&) {
    return false;
  }
}

}  // namespace

std::optional<std::string> environmentVariable(const char* name) {
  const std::wstring value = filledText([wide = toUtf16(name)](wchar_t* text, DWORD size) {
    return ::GetEnvironmentVariableW(wide.c_str(), text, size);
  });
  return value.empty() ? std::nullopt : std::optional(toUtf8(value));
}

void setEnvironmentVariable(const char* name, const std::string& value) {
  // This changes the C library's copy too, which Qt reads.
  ::_wputenv_s(toUtf16(name).c_str(), toUtf16(value).c_str());
}

Path homeFolder() { return environmentVariable("USERPROFILE").value_or(R"(C:\Users\Default)"); }

Path cacheFolder() {
  if (const auto chosen = environmentVariable("WARPLINE_CACHE_DIR")) return *chosen;
  return userFolder("LOCALAPPDATA", "Local") / "cache";
}

Path writableCacheFolder() {
  Path folder = cacheFolder();
  if (createWritable(folder)) return folder;
  // Each user has a folder of temporary files to themselves.
  Path fallback = Path(filledText([](wchar_t* text, DWORD size) { return ::GetTempPathW(size, text); })) / "warpline";
  if (createWritable(fallback)) return fallback;
  throw std::system_error(std::make_error_code(std::errc::permission_denied),
                          "cannot write to " + folder.string() + " or " + fallback.string());
}

Path dataFolder() { return userFolder("APPDATA", "Roaming"); }

Path configFolder() { return dataFolder(); }

Path programFolder() {
  return Path(filledText([](wchar_t* text, DWORD size) { return ::GetModuleFileNameW(nullptr, text, size); }))
      .parent_path();
}

std::vector<Path> softwareFolders() {
  return {Path(environmentVariable("ProgramFiles").value_or(R"(C:\Program Files)")) / "NVIDIA Corporation"};
}

Path systemFontsFolder() { return Path(environmentVariable("SystemRoot").value_or(R"(C:\Windows)")) / "Fonts"; }

}  // namespace warpline
