#include "views/timeline/lane_painter.h"

#include <thread>
#include <utility>

#include "timeline/base/parallel.h"
#include "timeline/model/no_disk_wait.h"

namespace warpline {
namespace {

constexpr double kNarrowestLabeled = 28;
constexpr double kLowestLabeled = 13;

int rounded(double value) { return static_cast<int>(value + 1024.5) - 1024; }

/// Empties one list of each worker.
template <typename Worker, typename Item>
std::vector<Item> takeAll(std::vector<Worker>& workers, std::vector<Item> Worker::*list) {
  std::vector<Item> all;
  for (Worker& worker : workers) {
    all.insert(all.end(), (worker.*list).begin(), (worker.*list).end());
    (worker.*list).clear();
  }
  return all;
}

}  // namespace

void LanePainter::forget() {
  workers_.clear();
  labels_.clear();
  forgetLanes();
}

NameTally& LanePainter::tally() {
  constexpr unsigned kMostThreads = 4;
  if (!workers_.empty()) return workers_[0].tally;
  std::size_t names = 0;
  for (const TraceId id : session_.traces().ids()) names = std::max(names, session_.traces()[id].nameCount());
  workers_.assign(std::clamp(std::thread::hardware_concurrency(), 1U, kMostThreads), {NameTally(names)});
  return workers_[0].tally;
}

void LanePainter::share(std::size_t count, bool isParallel, const std::function<void(std::size_t, Worker&)>& work) {
  static_cast<void>(tally());
  std::atomic<std::size_t> next = 0;
  forEachShard(isParallel && count > 1 ? workers_.size() : 1, [&](Shard thread) {
    for (std::size_t i = next++; i < count; i = next++) work(i, workers_[thread.index]);
  });
}

std::vector<LaneTiles*> LanePainter::tilesOf(const std::vector<Placed>& lanes) {
  auto before = std::exchange(tiles_, {});
  std::vector<LaneTiles*> tiles;
  tiles.reserve(lanes.size());
  for (const Placed& placed : lanes) {
    const std::pair key(&placed.lane.columns(), placed.lane.offset());
    auto kept = before.extract(key);
    tiles.push_back(&(kept ? tiles_.insert(std::move(kept)) : tiles_.emplace(key, LaneTiles()))->second);
  }
  return tiles;
}

void LanePainter::paint(QImage& image, const std::vector<Fill>& background, std::vector<Placed> lanes) {
  const Viewport& viewport = session_.viewport();
  const double ratio = image.devicePixelRatio();
  const auto topOf = [ratio](const Placed& placed) {
    return rounded(std::max(placed.box.top(), 1.0 * placed.clip.top()) * ratio);
  };
  std::ranges::stable_sort(lanes, {}, topOf);
  const std::vector<LaneTiles*> tiles = tilesOf(lanes);
  const auto read = [&](std::size_t i, Worker& worker) {
    // Columns go by logical pixels, so a dense screen costs no more to query.
    worker.work += tiles[i]->cover(lanes[i].lane, session_.traces().clock(lanes[i].trace).toLocal(viewport.visible()),
                                   Resolution(viewport.nsPerPixel), worker.tally);
  };
  // The colors of a field are for one thread alone, so then only the reading is shared.
  const bool paintsInParallel = session_.colors().field() == nullptr;
  if (!paintsInParallel) share(lanes.size(), true, read);
  const Scanlines all(image);
  share(std::max<std::size_t>(lanes.size(), 1), paintsInParallel, [&](std::size_t i, Worker& worker) {
    const Scanlines own =
        all.between(i == 0 ? 0 : topOf(lanes[i]), i + 1 < lanes.size() ? topOf(lanes[i + 1]) : all.bottom());
    if (paintsInParallel && i < lanes.size()) read(i, worker);
    for (const auto& [box, color] : background) {
      own.fill(QRect(QPoint(rounded(box.left() * ratio), rounded(box.top() * ratio)),
                     QPoint(rounded((box.right() + 1) * ratio) - 1, rounded((box.bottom() + 1) * ratio) - 1)),
               color);
    }
    if (i < lanes.size()) paintLane(own, ratio, lanes[i], *tiles[i], worker);
  });
  for (Worker& worker : workers_) work_ += std::exchange(worker.work, 0);
  for (std::size_t i = 0; i < lanes.size(); ++i) {
    if (const TimeRange unread = tiles[i]->unread(); !unread.empty()) cold_.add(lanes[i].lane, lanes[i].trace, unread);
  }
}

void LanePainter::paintLane(const Scanlines& target, double ratio, const Placed& placed, const LaneTiles& tiles,
                            Worker& worker) const {
  const auto& [trace, lane, box, clip, isShaded, showsOwnWork] = placed;
  const Viewport& viewport = session_.viewport();
  const Highlight* highlight = session_.highlight();
  const Theme& theme = themeOf(session_.colors().scheme().theme);
  const Pass pass{worker,
                  trace,
                  lane,
                  session_.traces().clock(trace),
                  {viewport.origin, viewport.fraction, viewport.nsPerPixel / ratio, rounded(viewport.width * ratio)},
                  ratio,
                  highlight == nullptr ? nullptr : highlight->bitsFor(session_.traces(), trace, lane.columns()),
                  highlight != nullptr,
                  theme.canvas,
                  theme.text,
                  isShaded,
                  showsOwnWork};

  const auto isEmpty = [](const LaneTiles::Tile& tile) {
    return tile.picture.columns.empty() && tile.picture.events.empty();
  };
  if (std::ranges::all_of(tiles.all(), isEmpty)) return;
  const int top = rounded(box.top() * ratio);
  worker.strip.begin(pass.viewport.width, std::max(rounded(box.bottom() * ratio) - top, 1));
  const TimeRange visible = pass.clock.toLocal(viewport.visible());
  const auto addColumns = [&](bool onlyMatches) {
    for (const LaneTiles::Tile& tile : tiles.all()) {
      for (const BusyColumn& column : tile.picture.columns) {
        if (column.bucket.start >= visible.end || column.bucket.end <= visible.start) continue;
        const IndexRange events{pass.lane.offset() + column.events.first, pass.lane.offset() + column.events.last};
        if (!onlyMatches || pass.matches->count(events) > 0) addColumn(pass, column);
      }
    }
  };
  addColumns(false);
  std::optional<std::uint32_t> last;
  for (const LaneTiles::Tile& tile : tiles.all()) {
    for (const WideEvent& event : tile.picture.events) {
      if (std::exchange(last, event.index) != event.index && !event.span.clippedTo(visible).empty())
        addEvent(pass, event, box, clip);
    }
  }
  // A wide neighbor may have covered the one pixel of a match.
  if (pass.matches != nullptr && last) addColumns(true);
  worker.strip.blit(target.between(rounded(clip.top() * ratio), rounded((clip.bottom() + 1) * ratio)),
                    {rounded(box.left() * ratio), top});
}

QRgb LanePainter::colorOf(const Pass& pass, const BusyColumn& column, NameId name) const {
  const EventColors& colors = session_.colors();
  if (colors.field() == nullptr) return colors.ofName(pass.trace, name);
  // The index knows names only, so a launch of that kernel in the column stands for them all.
  constexpr std::uint32_t kMostSearched = 512;
  const KernelRecord* kernel = session_.traces()[pass.trace].findKernel(name);
  if (kernel == nullptr) return colors.ofName(pass.trace, name);
  const auto [first, last] = column.events;
  const EventSlice events = pass.lane.slice({first, std::min(last, first + kMostSearched)});
  for (std::uint32_t i = 0; i < events.size(); ++i) {
    if (events[i].name() == name) return colors.ofEvent({pass.trace, pass.lane.eventAt(first + i)});
  }
  const bool reachesIn = first > 0 && pass.lane.name(first - 1) == name;
  return colors.ofEvent({pass.trace, reachesIn ? pass.lane.eventAt(first - 1) : kernel->medianEvent});
}

/// A muted color would not stand out from what is dimmed.
QRgb LanePainter::matchColor(const Pass& pass, std::uint32_t index) const {
  const EventColors& colors = session_.colors();
  if (session_.traces()[pass.trace].kindOf(pass.lane.name(index)) != EventKind::Kernel)
    return themeOf(colors.scheme().theme).accent;
  return colors.ofEvent({pass.trace, pass.lane.eventAt(index)});
}

void LanePainter::addColumn(const Pass& pass, const BusyColumn& column) const {
  Strip& strip = pass.worker.strip;
  const int thinnest = rounded(pass.ratio);
  const int left = std::min(rounded(pass.xOf(column.covered.start)), pass.viewport.width - thinnest);
  const int right = std::max(rounded(pass.xOf(column.covered.end)), left + thinnest);
  const int height = strip.height();
  const double share = column.busy.real() / std::max(column.bucket.length().real(), pass.viewport.nsPerPixel);
  // An instant has no time to show, so it gets a tick of its own.
  const int least = column.busy.ns == 0 ? height * 2 / 3 : 2 * thinnest;
  const int filled = std::min(std::max(rounded(share * height), least), height);
  QRgb color = pass.shaded(colorOf(pass, column, column.leader));
  const bool hasBand = column.runnerUp != NameId::None && filled >= 6 * thinnest;
  if (!pass.dims)
    return strip.setBar(left, right, filled, color, hasBand ? std::max(filled / 6, thinnest) : 0,
                        hasBand ? colorOf(pass, column, column.runnerUp) : 0);

  color = mix(color, pass.canvas, kDimming);
  const std::uint32_t offset = pass.lane.offset();
  const std::uint32_t before = pass.matches == nullptr ? 0 : pass.matches->countBefore(offset + column.events.first);
  const std::uint32_t count =
      pass.matches == nullptr ? 0 : pass.matches->countBefore(offset + column.events.last) - before;
  if (count == 0) return strip.setBar(left, right, filled, color);
  const int matched = std::max(rounded(1.0 * filled * count / column.events.size()), (height + 1) * 3 / 5);
  strip.setBar(left, right, std::max(filled, matched), matchColor(pass, pass.matches->select(before) - offset),
               std::max(filled - matched, 0), color);
}

void LanePainter::addEvent(const Pass& pass, const WideEvent& event, const QRectF& box, const QRect& clip) const {
  Strip& strip = pass.worker.strip;
  const EventColors& colors = session_.colors();
  const bool isMatch = pass.matches != nullptr && pass.matches->contains(pass.lane.offset() + event.index);
  QRgb color = colors.field() == nullptr ? colors.ofName(pass.trace, event.name)
                                         : colors.ofEvent({pass.trace, pass.lane.eventAt(event.index)});
  color = pass.shaded(color);
  if (pass.dims) color = isMatch ? matchColor(pass, event.index) : mix(color, pass.canvas, kDimming);
  const int left = rounded(pass.xOf(event.span.start));
  int right = std::max(rounded(pass.xOf(event.span.end)), left + 1);
  const double width = (right - left) / pass.ratio;
  // A gap tells neighbors of one color apart.
  const int pixel = rounded(pass.ratio);
  if (width >= 3) right -= width >= 6 ? pixel : 1;
  strip.setBar(left, right, strip.height(), color);
  for (int i = 0; i < pixel && width >= 6 && strip.height() >= 8; ++i) {
    strip.trim(left + i, pixel - i);
    strip.trim(right - 1 - i, pixel - i);
  }
  if (pass.showsOwnWork)
    pass.worker.waits.push_back({pass.trace, pass.lane.eventAt(event.index), event.span.start, box, clip, color});
  const double from = std::max(left, 0) / pass.ratio;
  const double to = std::min(right, pass.viewport.width) / pass.ratio;
  if (to - from < kNarrowestLabeled || box.height() < kLowestLabeled) return;
  const LabelCache::Ink solid = takesDarkText(color) ? LabelCache::Ink::Dark : LabelCache::Ink::Light;
  pass.worker.labels.push_back({{box.left() + from + 4, box.top(), to - from - 6, box.height()},
                                clip,
                                {pass.trace, pass.lane.eventAt(event.index)},
                                pass.dims && !isMatch ? LabelCache::Ink::Faint : solid});
}

void LanePainter::paintWaits(QPainter& painter) {
  constexpr double kNarrowest = 4;
  painter.save();
  painter.setBrush(QColor(currentTheme().canvas));
  for (const PendingWait& wait : takeAll(workers_, &Worker::waits)) {
    Time start;
    try {
      const NoDiskWait noWait;
      start = session_.traces()[wait.trace].event(wait.kernel).start;
    } catch (const NotInMemory&) {
      cold_.add(EventRef{wait.trace, wait.kernel});
      continue;
    }
    const auto xOf = [&](Time local) {
      const double x = session_.viewport().xOf(session_.traces().clock(wait.trace).toShared(local));
      return wait.lane.left() + std::round(std::clamp(x, -2.0, wait.lane.width() + 2));
    };
    const double height = std::clamp(std::floor(wait.lane.height() / 5), 3.0, 10.0);
    const QRectF box(QPointF(xOf(start), wait.lane.bottom() - height - 1),
                     QPointF(xOf(wait.ownWorkStart), wait.lane.bottom() - 1));
    if (box.width() < kNarrowest) continue;
    painter.setClipRect(wait.clip & wait.lane.toRect());
    painter.setPen(QColor(wait.color));
    painter.drawRect(box);
  }
  painter.restore();
}

void LanePainter::paintLabels(QPainter& painter) {
  painter.save();
  QRect clip;
  for (const PendingLabel& label : takeAll(workers_, &Worker::labels)) {
    if (std::exchange(clip, label.clip) != label.clip) painter.setClipRect(clip);
    Event event;
    try {
      const NoDiskWait noWait;
      event = session_.traces().event(label.event);
    } catch (const NotInMemory&) {
      cold_.add(label.event);
      continue;
    }
    labels_.draw(painter, label.box, label.event.trace, session_.traces()[label.event.trace], event, label.ink);
  }
  cold_.start();
  painter.restore();
}

}  // namespace warpline
