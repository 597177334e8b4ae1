#include "app/files/export.h"

#include "app/cli/report_options.h"

namespace warpline {

Action declareExport(Options& options) {
  struct Given {
    std::optional<std::string> output;
    bool overwrites = false;
  };
  const auto given = std::make_shared<Given>();
  options.text("-o,--output", "OUT", given->output, "A .sqlite, .json or .png file; or a folder, for CSV files");
  options.flag("--force", given->overwrites, "Replace files that are there");
  const Action write =
      declareRequest(options, Inputs::OneRun, [given](const Request& request, const Console& /*console*/) {
        const Existing existing = given->overwrites ? Existing::Replace : Existing::Refuse;
        if (exportFormatOf(*given->output) != ExportFormat::Png) {
          exportScope(request.question, *given->output, existing, Job());
          return ExitStatus::Done;
        }
        if (!request.question.scope.isWhole())
          throw InputError("A picture takes no scope.", "See: warpline screenshot --help");
        checkTarget(*given->output, pathsOf(*request.question.traces), existing);
        std::vector<std::string> arguments{"--screenshot=" + *given->output};
        arguments.insert(arguments.end(), request.forWindow.begin(), request.forWindow.end());
        runWindowProgram(arguments);
      });
  return [given, write](const Console& console) {
    if (given->output.value_or("").empty())
      throw InputError("export needs a file to write.", "Add: -o OUT.sqlite, -o OUT.json, or -o FOLDER");
    static_cast<void>(exportFormatOf(*given->output));
    return write(console);
  };
}

}  // namespace warpline
