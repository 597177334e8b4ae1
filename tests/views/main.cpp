#include "app/gui/application.h"
#include "tests/support/run_tests.h"
#include "tests/views/test_window.h"

int main(int argc, char** argv) {
  using namespace warpline;
  test::isolateUserFolders();
  Application::useNoDisplay();
  int qtArguments = 1;
  const Application application(qtArguments, argv);
  qInstallMessageHandler(test::noteQtMessage);
  return test::runTests(argc, argv);
}
