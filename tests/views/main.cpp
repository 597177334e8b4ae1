#include "app/gui/application.h"
#include "tests/support/run_tests.h"
#include "tests/views/test_window.h"
#include "timeline/platform/folders.h"

int main(int argc, char** argv) {
  using namespace warpline;
  test::isolateUserFolders();
  setEnvironmentVariable("QT_QPA_PLATFORM", "offscreen");
  int qtArguments = 1;
  const Application application(qtArguments, argv);
  qInstallMessageHandler(test::noteQtMessage);
  return test::runTests(argc, argv);
}
