#pragma once

namespace warpline::test {

/// Points the user's folders at a temporary one that is removed when the program ends. Call it first.
void isolateUserFolders();

[[nodiscard]] int runTests(int argc, char** argv);

}  // namespace warpline::test
