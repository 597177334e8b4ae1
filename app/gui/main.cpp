#include <QCommandLineParser>

#include <algorithm>
#include <cstdio>

#include "app/gui/application.h"
#include "app/gui/main_window.h"
#include "app/gui/screenshot.h"
#include "timeline/platform/console.h"
#include "timeline/platform/process.h"

namespace warpline {
namespace {

constexpr int kBadInput = 2;

int printError(const std::string& message) {
  writeText(stderr, "warpline: " + message + "\n");
  return kBadInput;
}

/// Qt warns of what its display-less platform lacks, none of which matters to a picture.
void printOnlyErrors(QtMsgType type, const QMessageLogContext& /*context*/, const QString& message) {
  if (type == QtCriticalMsg || type == QtFatalMsg) printError(message.toStdString());
}

int run(int argc, char** argv) {
  const auto opensNoWindow = [](std::string_view word) {
    return word.starts_with("--screenshot") || word == "--help" || word == "-h" || word == "--version" || word == "-v";
  };
  if (std::ranges::any_of(startProgram(argc, argv), opensNoWindow)) {
    Application::useNoDisplay();
    qInstallMessageHandler(printOnlyErrors);
  }
  if (!hasDisplay()) return printError("There is no display to open a window on.");
  const Application application(argc, argv);
  Application::setApplicationVersion(WARPLINE_VERSION);

  QCommandLineParser parser;
  parser.setApplicationDescription("Warpline's window. It is usually started through warpline.");
  const QCommandLineOption help = parser.addHelpOption();
  const QCommandLineOption version = parser.addVersionOption();
  parser.addPositionalArgument("FILE", "Traces to open.", "[FILE...]");
  parser.addOptions({{"screenshot", "Write a picture of the window, and end.", "OUT.png"},
                     {"force", "Let the picture replace a file of another kind."},
                     {"size", "The picture's size.", "WxH", "1600x960"},
                     {"select", "The kernel to select in the picture.", "NAME"},
                     {"tab", "The tab to show in the picture.", "TAB"},
                     {"compare-with", "The run to compare with in the picture.", "AFTER"},
                     {"theme", "The picture's colors: light or dark.", "THEME", "dark"},
                     {"load-from", "Load from this time on.", "NS"},
                     {"load-to", "Load up to this time.", "NS"},
                     {"load-process", "Load only this process.", "PID"},
                     {"load-gpu-threads-only", "Load only the threads that launch GPU work."},
                     {"use-nsys", "Have nsys convert Nsight Systems reports."}});
  if (!parser.parse(Application::arguments())) return printError(parser.errorText().toStdString());
  if (parser.isSet(help)) parser.showHelp();
  if (parser.isSet(version)) parser.showVersion();

  const auto text = [&parser](const char* name) { return parser.value(name).toStdString(); };
  LoadOptions load = LoadOptions::parse(text("load-from"), text("load-to"), text("load-process"),
                                        parser.isSet("load-gpu-threads-only"));
  load.usesNsys = parser.isSet("use-nsys");
  if (parser.isSet("screenshot")) {
    applyTheme(parser.value("theme") == "light" ? ThemeId::Light : ThemeId::Dark);
    takeScreenshot({parser.positionalArguments(), parser.value("screenshot"), parser.value("size"),
                    parser.value("select"), load, parser.isSet("force"), parser.value("tab"),
                    parser.value("compare-with")});
    return 0;
  }
  applyTheme(Preferences(Persistence::On).colorScheme().theme);
  MainWindow window(Persistence::On);
  window.openPart(parser.positionalArguments(), load);
  window.show();
  return Application::exec();
}

}  // namespace
}  // namespace warpline

int main(int argc, char** argv) {
  try {
    return warpline::run(argc, argv);
  } catch (const std::runtime_error& error) {
    return warpline::printError(error.what());
  }
}
