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
      declareTraceCommand(options, Inputs::OneRun, [given](const Invocation& invocation, const Console& /*console*/) {
        const Existing existing = given->overwrites ? Existing::Replace : Existing::Refuse;
        if (exportFormatOf(*given->output) != ExportFormat::Png) {
          exportScope(invocation.request, *given->output, existing, Job());
          return ExitStatus::Done;
        }
        if (!invocation.request.scope.isWhole())
          throw InputError("A picture takes no scope.", "See: warpline screenshot --help");
        checkTarget(*given->output, pathsOf(*invocation.request.traces), existing);
        std::vector<std::string> arguments{"--screenshot=" + *given->output};
        arguments.insert(arguments.end(), invocation.forWindow.begin(), invocation.forWindow.end());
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
