// Stands in for another program, on any system. tests/support/stand_in.h says what it does.

#include <chrono>
#include <fstream>
#include <sstream>
#include <thread>

#include "timeline/platform/console.h"
#include "timeline/platform/file.h"
#include "timeline/platform/folders.h"

int main(int argc, char** argv) {
  using namespace warpline;
  const std::vector<std::string> arguments = startProgram(argc, argv);
  std::istringstream steps(environmentVariable("WARPLINE_STAND_IN").value_or(""));
  const Path file = environmentVariable("WARPLINE_STAND_IN_FILE").value_or("");
  int status = 0;
  for (std::string step; steps >> step;) {
    if (step == "print") {
      for (const std::string& argument : arguments) writeText(stdout, argument + "\n");
    } else if (step == "echo") {
      File input = File::standardInput();
      std::string piece(4096, '\0');
      for (std::size_t count = input.read(piece); count > 0; count = input.read(piece))
        writeText(stdout, piece.substr(0, count));
    } else if (step == "complain") {
      writeText(stderr, "too new");
    } else if (step == "exit") {
      steps >> status;
    } else if (step == "sleep") {
      std::this_thread::sleep_for(std::chrono::minutes(15));
    } else if (step == "grow") {
      std::ofstream(file, std::ios::app) << "more";
    } else if (step == "empty") {
      std::filesystem::resize_file(file, 0);
    } else if (step == "inspect") {
      std::string word;
      std::ifstream(file) >> word;
      writeText(stdout, (File::openToChange(file).isLockedElsewhere() ? "locked " : "free ") + word);
    } else if (step == "export" && std::filesystem::file_size(arguments.at(5)) > 0) {
      std::filesystem::copy_file(Path(WARPLINE_SOURCE) / "tests/data/contexts.sqlite", arguments.at(4));
    }
  }
  return status;
}
