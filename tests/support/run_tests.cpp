#include "tests/support/run_tests.h"

#if __has_include(<catch2/catch_session.hpp>)
#include <catch2/catch_session.hpp>
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#endif

#include "timeline/platform/folders.h"

namespace warpline::test {

void isolateUserFolders() {
  setEnvironmentVariable("WARPLINE_CACHE_DIR", std::filesystem::temp_directory_path().string());
  static const TemporaryFolder kHome;
  for (const char* name : {"HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_RUNTIME_DIR",
                           "USERPROFILE", "APPDATA", "LOCALAPPDATA"})
    setEnvironmentVariable(name, kHome.path().string());
  setEnvironmentVariable("WARPLINE_CACHE_DIR", (kHome.path() / "cache").string());
  setEnvironmentVariable("WARPLINE_NSYS", "");
}

int runTests(int argc, char** argv) { return Catch::Session().run(argc, argv); }

}  // namespace warpline::test
