#include "app/recorder/spool_converter.h"
#include "importers/nsys/nsys_importer.h"
#include "tests/fuzz/targets.h"
#include "timeline/platform/folders.h"
#include "timeline/store/store_file.h"

namespace warpline::fuzz {
namespace {

using namespace test;

bool takeSpool(std::string_view input) {
  const TemporaryFolder folder;
  static_cast<void>(spool::Plan::parse(input));
  const Path spool = writeFile(input, folder.path() / "spool");
  static_cast<void>(traceNamedIn(spool));
  // Whatever a spool holds, a trace comes of it.
  const Conversion made = convertSpools({{.origin = 1798209804778546885}}, {spool}, folder.path() / "trace", "");
  Job job;
  TraceBuilder builder(kNsysFormat);
  Database database(made.trace, job);
  importNsys(database, builder);
  builder.finish(folder.path() / "store", job);
  reportEverything(
      std::make_shared<const TraceSet>(std::vector<OpenTrace>{{openStore(folder.path() / "store"), "trace", {}}}));
  return made.breaks.empty();
}

std::vector<std::string> spoolSeeds() { return {readFile(dataFile("everything.events"))}; }

}  // namespace

std::vector<Target> withSystemTargets(std::vector<Target> targets) {
  targets.push_back({"spool", takeSpool, spoolSeeds});
  return targets;
}

}  // namespace warpline::fuzz
