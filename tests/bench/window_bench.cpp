#include <fcntl.h>
#include <unistd.h>

#include <QDockWidget>
#include <QScrollBar>
#include <QTest>

#include "app/gui/main_window.h"
#include "app/gui/screenshot.h"
#include "tests/bench/harness.h"

namespace warpline::bench {
namespace {

/// Has all of a file in the page cache, or none of it, whatever ran before.
void setPageCache(const Path& path, bool isCold) {
  std::vector<char> buffer(1 << 20);
  for (File file = File::openToRead(path); !isCold && file.read(buffer) > 0;) {
  }
  if (!isCold) return;
  const int descriptor = ::open(path.c_str(), O_RDONLY);
  ::fsync(descriptor);
  ::posix_fadvise(descriptor, 0, 0, POSIX_FADV_DONTNEED);
  ::close(descriptor);
}

/// A store that is larger than the memory gets only its index into the page cache.
void setPageCache(const Recipe& recipe, bool isCold) {
  const std::shared_ptr<const TraceSet> traces = openGenerated(recipe);
  const Trace& trace = (*traces)[TraceId{}];
  if (recipe.events < kBillion.events) return setPageCache(trace.store(), isCold);
  benchmark::DoNotOptimize(trace.storedLanes().columns->cells.all());
  benchmark::DoNotOptimize(trace.derivedColumns().cells.all());
}

/// Every stream open, and each lane 18 pixels high.
RowChoices denseRows(const Trace& trace) {
  RowChoices rows;
  for (std::size_t i = 0; i < trace.rows().size(); ++i) {
    const Row& row = trace.rows()[i];
    const LineKey key{{TraceId{}, idAt<RowId>(i)}};
    if (row.kind == RowKind::Context) rows.open[key] = true;
    if (!row.lanes.empty()) rows.heights[key] = 16 * static_cast<int>(row.lanes.size());
    if (row.kind == RowKind::Context) rows.hidden.insert({key.row, LineRole::Projection});
  }
  return rows;
}

/// Zooms from the whole trace to a microsecond in thirds of a notch, and pans and scrolls at each zoom. Every frame is
/// drawn anew, and its time includes the overlays and the copy to the window. Reports the 99th percentile.
double sweep(benchmark::State& state, const Recipe& recipe, bool isCold) {
  setPageCache(recipe, isCold);
  applyTheme(ThemeId::Dark);
  const MemoryWatch memory;
  Session session;
  TimelineView view(session);
  view.resize(1920, 1080);
  view.show();
  const std::shared_ptr<const TraceSet> traces = openGenerated(recipe);
  session.open(traces, {.view = traces->extent(), .rows = denseRows((*traces)[TraceId{}])});
  // With a cold cache the sweep starts at once, beside the workers, as a user's would.
  if (isCold) QCoreApplication::processEvents();
  if (!isCold) waitUntilIdle(session.background());
  const double x = session.viewport().xOf(session.selection()->span.start);
  std::vector<double> frames;
  const auto frame = [&] { frames.push_back(secondsOf([&] { view.viewport()->repaint(); })); };
  for (; session.viewport().span() > 1000; session.camera().zoomAt(x, 1.0 / 3)) {
    for (const int step : {1, 1, 1, -1, -1, -1}) {
      session.camera().panBy(step * 150);
      view.verticalScrollBar()->setValue(view.verticalScrollBar()->value() + step * 30);
      frame();
    }
  }
  std::size_t lanes = 0;
  for (const Line* line : view.layout().visibleLines()) lanes += view.layout().visibleLanes(*line).size();
  std::ranges::sort(frames);
  state.counters = {{"median_ms", 1e3 * frames[frames.size() / 2]},
                    {"max_ms", 1e3 * frames.back()},
                    {"frames", static_cast<double>(view.effort().frames)},
                    {"lanes", static_cast<double>(lanes)},
                    {"scale", view.devicePixelRatioF()},
                    {"peak_MiB", memory.peakMebibytes()}};
  return frames[frames.size() * 99 / 100];
}

/// From nothing but a QApplication to the first frame with the trace, less the same for an empty window.
double firstFrame(benchmark::State& state, const std::vector<Recipe>& recipes) {
  QStringList files;
  for (const Recipe& recipe : recipes) {
    setPageCache(recipe, false);
    files << QString::fromStdString(traceFile(recipe));
  }

  const auto showEmpty = [] {
    QMainWindow empty;
    empty.resize(1600, 960);
    empty.show();
    QCoreApplication::processEvents();
  };
  const MemoryWatch memory;
  std::optional<MainWindow> window;
  const double seconds = secondsOf([&] {
    applyTheme(ThemeId::Dark);
    window.emplace(Persistence::Off).resize(1600, 960);
    window->openFiles(files);
    window->show();
    while (window->timeline().effort().frames == 0) QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
  });
  Session& session = window->session();
  const double whole = seconds + secondsOf([&] {
                         while (!session.background().isIdle() &&
                                (session.diagnoser().overview() == nullptr || session.extraLanes().all().empty()))
                           QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
                       });
  state.counters["verdict_and_rows_ms"] = 1e3 * whole;
  state.counters["until_idle_ms"] = 1e3 * (whole + secondsOf([&] { waitUntilIdle(session.background()); }));
  state.counters["peak_MiB"] = memory.peakMebibytes();
  return seconds - secondsOf(showEmpty);
}

/// From opening a trace that is not in the cache to the first frame of its start.
double firstPicture(benchmark::State& state, Form form) {
  const Path path = traceFile({100 * kMillion, Shape::Training, form});
  std::filesystem::last_write_time(path, std::filesystem::file_time_type::clock::now());
  applyTheme(ThemeId::Dark);
  MainWindow window(Persistence::Off);
  window.show();
  const double seconds = secondsOf([&] {
    window.openFiles({QString::fromStdString(path)});
    while (window.timeline().effort().frames == 0) QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
  });
  state.counters["events"] = static_cast<double>(window.session().traces()[TraceId{}].eventCount());

  return seconds;
}

/// The longest that each kind of input holds the window's thread, its repainting included.
double interact(benchmark::State& state) {
  applyTheme(ThemeId::Dark);
  MainWindow window(Persistence::Off);
  window.resize(1920, 1080);
  window.show();
  window.showTraces(openGenerated({10 * kMillion, Shape::TenThousandThreads}));
  waitUntilIdle(window.session().background());
  double slowest = 0;
  const auto measure = [&](const char* name, auto action) {
    const double seconds = secondsOf([&] {
      action();
      QCoreApplication::processEvents();
    });
    state.counters[name] = std::max<double>(state.counters[name], 1e3 * seconds);
    slowest = std::max(slowest, seconds);
    waitUntilIdle(window.session().background());
  };
  QWidget* timeline = window.timeline().viewport();
  TimelineRows& rows = window.session().rows();
  rows.setCurrent(&rows.lines().back());
  measure("show_all_ms", [&] { window.actions()["show-all"]->trigger(); });
  rows.setCurrent(rows.lines().data());
  for (int x = 300; x < 1400; x += 50) {
    measure("hover_ms", [&] { QTest::mouseMove(window.windowHandle(), timeline->mapTo(&window, QPoint(x, 60))); });
    measure("click_ms", [&] { QTest::mouseClick(timeline, Qt::LeftButton, {}, {x, 60}); });
  }
  for (const char key : std::string_view("thread 12"))
    measure("filter_key_ms", [&] { QTest::keyClick(&window.rowFilter(), key); });
  for (const char* id : {"tab-summary", "tab-idle", "tab-steps", "tab-sql", "tab-launches", "tab-api", "tab-memory",
                         "tab-ranges", "tab-diagnostics", "tab-kernels"}) {
    measure("open_tab_ms", [&] { window.actions()[id]->trigger(); });
  }
  measure("calculator_ms", [&] { window.actions()["calculator"]->trigger(); });
  return slowest;
}

}  // namespace

void addWindowBenchmarks() {
  add("start/10000_threads", [](benchmark::State& state) {
    return firstFrame(state, {{10 * kMillion, Shape::TenThousandThreads}});
  });
  add("start/100M", [](benchmark::State& state) { return firstFrame(state, {{100 * kMillion}}); });
  add("start/1024_ranks", [](benchmark::State& state) { return firstFrame(state, ranksOf(1024)); });
  add("start/100M_first_open", [](benchmark::State& state) { return firstPicture(state, Form::NsysSqlite); });
  add("start/100M_report_first_open", [](benchmark::State& state) { return firstPicture(state, Form::NsysReport); });
  add("frame/10M", [](benchmark::State& state) { return sweep(state, {10 * kMillion}, false); });
  add("frame/100M", [](benchmark::State& state) { return sweep(state, {100 * kMillion}, false); });
  add("frame/100M_cold", [](benchmark::State& state) { return sweep(state, {100 * kMillion}, true); });
  add("start/1B", [](benchmark::State& state) { return firstFrame(state, {kBillion}); });
  add("frame/1B", [](benchmark::State& state) { return sweep(state, kBillion, false); });
  add("input/10000_threads", interact);
}

}  // namespace warpline::bench
