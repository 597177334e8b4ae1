#include "tests/support/run_tests.h"

int main(int argc, char** argv) {
  warpline::test::isolateUserFolders();
  return warpline::test::runTests(argc, argv);
}
