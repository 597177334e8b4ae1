#include "app/files/export.h"

#include "app/cli/report_options.h"
#include "app/files/chrome_writer.h"

namespace warpline {

Action declareExport(Options& options) {
  struct Given {
    std::optional<std::string> output;
    bool overwrites = false;
  };
  const auto given = std::make_shared<Given>();
  options.text("-o,--output", "OUT", given->output,
               "A .html, .sqlite, .json or .png file; a folder, for CSV files; or -, for JSON on standard output");
  options.flag("--force", given->overwrites, "Replace files that are there");
  const Action write =
      declareTraceCommand(options, Inputs::OneRun, [given](const Invocation& invocation, const Console& console) {
        const Existing existing = given->overwrites ? Existing::Replace : Existing::Refuse;
        if (const ExportFormat format = exportFormatOf(*given->output); format != ExportFormat::Png) {
          if (given->output == kStandardStream) {
            writeChromeJson(invocation.request, console.out, Job());
          } else {
            const ReportRequest& request = invocation.request;
            exportScope(
                request, *given->output, existing, Job(),
                {format == ExportFormat::Html ? loadBookmarks(*request.traces, console) : std::vector<Bookmark>()});
          }
          for (const std::string& remark : remarksOnExport(invocation.request, format, {}, Job()))
            console.err("warpline: warning: " + remark + "\n");
          return ExitStatus::Done;
        }
        if (!invocation.request.scope.isWhole())
          throw InputError("A picture takes no scope.", "See: warpline screenshot --help");
        if (std::ranges::count(invocation.forWindow, kStandardStream) > 0)
          throw InputError("Standard input can be read only once.", "Use: warpline screenshot - -o OUT.png");
        checkTarget(*given->output, pathsOf(*invocation.request.traces), existing);
        std::vector<std::string> arguments{"--screenshot=" + *given->output, "--force"};
        arguments.insert(arguments.end(), invocation.forWindow.begin(), invocation.forWindow.end());
        runWindowProgram(arguments);
      });
  return [given, write](const Console& console) {
    if (given->output.value_or("").empty())
      throw InputError("export needs a file to write.", "Add: -o OUT.html, -o OUT.sqlite, -o OUT.json, or -o FOLDER");
    static_cast<void>(exportFormatOf(*given->output));
    return write(console);
  };
}

}  // namespace warpline
