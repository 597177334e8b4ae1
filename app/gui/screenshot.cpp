#include "app/gui/screenshot.h"

#include <QBuffer>
#include <QCoreApplication>
#include <QEventLoop>
#include <QFile>
#include <QImageReader>
#include <QRegularExpression>

#include <algorithm>

#include "app/files/export.h"
#include "app/files/open_run.h"
#include "app/gui/file_actions.h"
#include "app/gui/main_window.h"
#include "timeline/analysis/summary/run_overview.h"
#include "timeline/base/text.h"
#include "views/common/qt_text.h"
#include "views/session/navigation.h"

namespace warpline {
namespace {

QSize parseSize(const QString& text) {
  constexpr QSize kSmallest(320, 240);
  constexpr int kLargest = 16384;
  const QRegularExpressionMatch match = QRegularExpression("^(\\d{1,6})[xX×](\\d{1,6})$").match(text);
  const QSize size(match.captured(1).toInt(), match.captured(2).toInt());
  if (size.expandedTo(kSmallest).boundedTo({kLargest, kLargest}) == size) return size;
  throw InputError("--size: '" + text.toStdString() + "' is not a size from 320x240 to 16384x16384.",
                   "For example: --size 1600x960");
}

EventRef findKernel(const TraceSet& traces, const std::string& name) {
  std::optional<EventRef> best;
  std::pair<bool, Duration> bestRank;
  for (const TraceId id : traces.ids()) {
    for (const KernelRecord& kernel : traces[id].kernels()) {
      const std::string_view shortName = traces[id].shortName(kernel.name);
      const std::pair rank(shortName == name, kernel.durations.total);
      const bool matches = containsIgnoringCase(shortName, lowerCase(name)) ||
                           containsIgnoringCase(traces[id].fullName(kernel.name), lowerCase(name));
      if (!matches || (best && rank <= bestRank)) continue;
      best = {id, kernel.medianEvent};
      bestRank = rank;
    }
  }
  if (!best)
    throw InputError("--select: no kernel has '" + name + "' in its name.",
                     "The kernels are listed by: warpline stats FILE");
  return *best;
}

/// `name` is the id or the title of a tab, or one of the Kernels tab's groupings.
void showWantedTab(MainWindow& window, const std::string& name) {
  Session& session = window.session();
  std::vector<std::string> offered;
  const TabInfo* wanted = nullptr;
  for (const TabInfo& tab : allTabs()) {
    if (!tab.isOfferedIn(session)) continue;
    offered.emplace_back(tab.id);
    if (tab.id == name || lowerCase(tab.title) == lowerCase(name)) wanted = &tab;
  }
  const TabInfo& kernels = *std::ranges::find(allTabs(), kKernelsTab, &TabInfo::id);
  for (const ReportGrouping& grouping : offeredGroupings(kernels.groupings, session.traces())) {
    if (!grouping.key.empty()) offered.emplace_back(grouping.key);
  }
  if (wanted == nullptr && std::ranges::count(offered, name) == 0)
    throw InputError("--tab: this trace has no tab '" + name + "'.", "It has: " + joined(offered, ", "));

  window.showTable(wanted != nullptr ? wanted->id : kKernelsTab);
  if (wanted == nullptr) window.tables().setGroupBy(name);
  const RunOverview* overview = session.diagnoser().overview();
  if (window.tables().currentTab().id == kWhatIfTab && overview != nullptr && !overview->diagnosis.findings.empty())
    session.setChanges(overview->diagnosis.findings.front().changes);
  waitUntilIdle(session.background());
}

QImage render(const std::vector<Path>& files, QSize size, const ScreenshotRequest& request) {
  const QString& select = request.select;
  Job job;
  const std::shared_ptr<const TraceSet> traces =
      request.after.isEmpty()
          ? openRun(files, {.load = request.load}, job)
          : alignedForReading(openComparison(files, {toPath(request.after)}, {.load = request.load}, job), job);
  MainWindow window(Persistence::Off);
  bool isDamaged = false;
  QObject::connect(&window.session().background(), &Background::cacheDamaged, [&isDamaged] { isDamaged = true; });
  window.setFixedSize(size);
  window.show();
  window.showTraces(traces);
  waitUntilIdle(window.session().background());
  if (!request.tab.isEmpty() && !isDamaged) showWantedTab(window, request.tab.toStdString());
  if (!select.isEmpty() && !isDamaged) {
    goToEvent(window.session(), findKernel(*traces, select.toStdString()), Zoom::Keep);
    window.session().camera().fit(window.session().selection()->span, 2.5);
    waitUntilIdle(window.session().background());
  }
  QImage image = window.grab().toImage();
  if (isDamaged) throw DamagedCache();
  return image;
}

}  // namespace

void waitUntilIdle(Background& background) {
  QEventLoop loop;
  QObject::connect(&background, &Background::idle, &loop, &QEventLoop::quit);
  do {
    if (!background.isIdle()) loop.exec();
    // Layouts settle one level at a time.
    for (int level = 0; level < 4; ++level) QCoreApplication::processEvents();
  } while (!background.isIdle());
}

void takeScreenshot(const ScreenshotRequest& request) {
  const QSize size = parseSize(request.size);
  const Path output = toPath(request.output);
  std::vector<Path> files;
  for (const QString& file : request.files) files.push_back(toPath(file));
  checkTarget(output, expandPaths(files), Existing::Replace);
  if (!request.after.isEmpty()) checkTarget(output, expandPaths({toPath(request.after)}), Existing::Replace);
  if (QFile existing(request.output); !request.replacesAnything && existing.size() > 0 &&
                                      !(existing.open(QFile::ReadOnly) && QImageReader(&existing).canRead()))
    throw InputError(output.string() + " exists, and is no picture.",
                     "Choose another name, or add --force to replace it.");
  QImage image;
  try {
    image = render(files, size, request);
  } catch (const DamagedCache&) {
    image = render(files, size, request);
  }
  savePng(image, output);
}

void savePng(const QImage& image, const Path& target) {
  QBuffer png;
  image.save(&png, "PNG");
  AtomicFile file(target);
  file.file().write(std::as_bytes(std::span(png.data().constData(), static_cast<std::size_t>(png.data().size()))));
  file.commit();
}

}  // namespace warpline
