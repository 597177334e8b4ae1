#include "tests/bench/harness.h"

#include <fmt/core.h>

#include <fstream>

#include "app/gui/application.h"
#include "importers/open_trace.h"
#include "timeline/platform/folders.h"
#include "timeline/store/cache.h"
#include "timeline/store/store_file.h"
#include "views/theme/theme.h"

namespace warpline::bench {

Path traceFile(const Recipe& recipe) {
  Path path =
      homeFolder() / fmt::format("generated-{}-{}-{}{}", recipe.events, indexOf(recipe.shape), indexOf(recipe.form),
                                 recipe.rank ? fmt::format("-rank{}", recipe.rank->number) : "");
  if (std::filesystem::exists(path)) return path;
  const Path unfinished = unfinishedName(path);
  generate(recipe, unfinished);
  // Otherwise the system would still be writing it out during the import.
  File::openToRead(unfinished).flushToDisk();
  std::filesystem::rename(unfinished, recipe.form == Form::Store ? Path(path) += kStoreEnding : path);
  if (recipe.form == Form::Store) std::ofstream(path).flush();
  return path;
}

std::shared_ptr<const TraceSet> openGenerated(const Recipe& recipe) {
  const Path path = traceFile(recipe);
  if (recipe.form == Form::Store) {
    // A store that is opened by its own name is checked in full, so it goes into the cache under that of an empty file.
    StoresInUse inUse;
    const auto link = [&path](const Path& store) {
      std::filesystem::create_hard_link(Path(path) += kStoreEnding, store);
    };
    static_cast<void>(
        openCached(path, ImportOptions().load.describe(), inUse, [&](StoreList& list) { list.add("", link); }));
  }
  Job job;
  return openTraces({path}, {}, job);
}

std::vector<Recipe> ranksOf(int count) {
  std::vector<Recipe> ranks(count, {100'000, Shape::OneStream});
  for (int i = 0; i < count; ++i) ranks[i].rank = {i, 17, std::int64_t{50'000} * i, 1e-7 * i};
  return ranks;
}

MemoryWatch::MemoryWatch()
    : thread_([this](const std::stop_token& stop) {
        const auto freeBytes = [] { return static_cast<std::int64_t>(std::filesystem::space(homeFolder()).free); };
        for (const std::int64_t atFirst = freeBytes(); !stop.stop_requested();) {
          peakDiskBytes_ = std::max<std::int64_t>(peakDiskBytes_, atFirst - freeBytes());
          std::ifstream status("/proc/self/status");
          for (std::string line; std::getline(status, line);) {
            if (line.starts_with("RssAnon:"))
              peakKibibytes_ = std::max<std::int64_t>(peakKibibytes_, std::stoll(line.substr(line.find(':') + 1)));
          }
          std::this_thread::sleep_for(std::chrono::milliseconds(5));
        }
      }) {}

void add(const std::string& name, std::function<double(benchmark::State&)> body) {
  const auto run = [body = std::move(body)](benchmark::State& state) {
    while (state.KeepRunning()) state.SetIterationTime(body(state));
  };
  benchmark::RegisterBenchmark(name.c_str(), run)->Iterations(1)->UseManualTime()->Unit(benchmark::kMillisecond);
}

}  // namespace warpline::bench

int main(int argc, char** argv) {
  using namespace warpline;
  benchmark::Initialize(&argc, argv);
  Application::useNoDisplay();
  const Application application(argc, argv);
  qInstallMessageHandler([](QtMsgType, const QMessageLogContext&, const QString&) {});
  bench::addImportBenchmarks();
  bench::addWindowBenchmarks();
  bench::addGrowthBenchmarks();
  benchmark::RunSpecifiedBenchmarks();
}
