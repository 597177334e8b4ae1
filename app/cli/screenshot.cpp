#include <memory>

#include "app/cli/load_flags.h"
#include "timeline/platform/file.h"

namespace warpline {

Action declareScreenshot(Options& options) {
  struct Given {
    explicit Given(Options& declared) : load(declared) {}

    LoadFlags load;
    std::vector<std::string> files;
    std::optional<std::string> output;
    std::optional<std::string> size;
    std::optional<std::string> select;
    std::optional<std::string> tab;
    std::optional<std::string> after;
    std::string theme = "dark";
    bool overwrites = false;
  };
  const auto given = std::make_shared<Given>(options);
  options.files(given->files);
  options.text("-o,--output", "OUT.png", given->output, "The picture to write; a picture that is there is replaced");
  options.flag("--force", given->overwrites, "Replace a file that is no picture");
  options.text("--size", "WxH", given->size, "The window's size in pixels (default: 1600x960)");
  options.text("--select", "NAME", given->select, "Select, and zoom to, the heaviest kernel with this in its name");
  options.text("--tab", "TAB", given->tab, "The tab to show, such as findings, path or what-if (default: kernels)");
  options.text("--compare-with", "AFTER", given->after, "Show a comparison with this later run");
  options.choice("--theme", given->theme, {"light", "dark"}, "The colors");
  return [given](const Console& /*console*/) -> ExitStatus {
    if (!given->output || given->output == kStandardStream)
      throw InputError("screenshot needs a file to write.", "Add: -o OUT.png");
    std::vector<std::string> arguments{"--screenshot=" + *given->output, "--theme=" + given->theme};
    if (given->overwrites) arguments.emplace_back("--force");
    if (given->size) arguments.push_back("--size=" + *given->size);
    if (given->select) arguments.push_back("--select=" + *given->select);
    if (given->tab) arguments.push_back("--tab=" + *given->tab);
    if (given->after) arguments.push_back("--compare-with=" + *given->after);
    for (std::string& argument : given->load.forWindow(given->files)) arguments.push_back(std::move(argument));
    runWindowProgram(arguments);
  };
}

}  // namespace warpline
