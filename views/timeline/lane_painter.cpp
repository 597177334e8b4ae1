#include "views/timeline/lane_painter.h"

#include <future>
#include <utility>

#include "timeline/model/no_disk_wait.h"

namespace warpline {
namespace {

constexpr double kNarrowestLabeled = 28;
constexpr double kLowestLabeled = 13;

int rounded(double value) { return static_cast<int>(value + 1024.5) - 1024; }

}  // namespace

void LanePainter::forget() {
  tally_.reset();
  helpersTally_.reset();
  labels_.clear();
  pending_.clear();
  pendingWaits_.clear();
}

NameTally& LanePainter::tally() {
  if (tally_) return *tally_;
  std::size_t names = 0;
  for (const TraceId id : session_.traces().ids()) names = std::max(names, session_.traces()[id].nameCount());
  return tally_.emplace(names);
}

/// At the worst zoom, reading the lanes is most of a frame, so with many a second thread reads ahead of the painting.
void LanePainter::paint(QImage& image, const std::vector<Placed>& lanes) {
  constexpr std::size_t kFewLanes = 16;
  const Viewport& viewport = session_.viewport();
  pictures_.resize(std::max(pictures_.size(), lanes.size()));
  std::atomic<std::size_t> next = 0;
  std::vector<std::atomic<bool>> isRead(lanes.size());
  std::vector<std::atomic<bool>> isExact(lanes.size());
  const auto readNext = [&](NameTally& names) {
    const std::size_t i = next++;
    if (i >= lanes.size()) return false;
    // Columns go by logical pixels, so a dense screen costs no more to query.
    isExact[i] = quickPictureOf(lanes[i].lane, session_.traces().clock(lanes[i].trace).toLocal(viewport.visible()),
                                Resolution(viewport.nsPerPixel), names, pictures_[i]);
    isRead[i] = true;
    return true;
  };
  std::future<void> helper;
  if (lanes.size() > kFewLanes) {
    if (!helpersTally_) helpersTally_ = tally();
    helper = std::async(std::launch::async, [&] {
      while (readNext(*helpersTally_)) {
      }
    });
  }
  for (std::size_t i = 0; i < lanes.size(); ++i) {
    while (!isRead[i]) {
      if (!readNext(tally())) helper.get();
    }
    if (!isExact[i]) cold_.add(lanes[i].trace, lanes[i].lane);
    paintLane(image, lanes[i], pictures_[i]);
  }
}

void LanePainter::paintLane(QImage& image, const Placed& placed, const LanePicture& picture) {
  const auto& [trace, lane, box, clip, isShaded, showsOwnWork] = placed;
  const Viewport& viewport = session_.viewport();
  const double ratio = image.devicePixelRatio();
  const Highlight* highlight = session_.highlight();
  const Theme& theme = themeOf(session_.colors().scheme().theme);
  const Pass pass{trace,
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

  work_ += picture.work;
  if (picture.columns.empty() && picture.events.empty()) return;
  const int top = rounded(box.top() * ratio);
  strip_.begin(pass.viewport.width, std::max(rounded(box.bottom() * ratio) - top, 1));
  for (const BusyColumn& column : picture.columns) addColumn(pass, column);
  for (const WideEvent& event : picture.events) addEvent(pass, event, box, clip);
  // A wide neighbor may have covered the one pixel of a match.
  for (std::size_t i = 0; pass.matches != nullptr && !picture.events.empty() && i < picture.columns.size(); ++i) {
    const IndexRange events = picture.columns[i].events;
    if (pass.matches->count({lane.offset() + events.first, lane.offset() + events.last}) > 0)
      addColumn(pass, picture.columns[i]);
  }
  strip_.blit(image, {rounded(box.left() * ratio), top}, rounded(clip.top() * ratio),
              rounded((clip.bottom() + 1) * ratio));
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

void LanePainter::addColumn(const Pass& pass, const BusyColumn& column) {
  const int thinnest = rounded(pass.ratio);
  const int left = std::min(rounded(pass.xOf(column.covered.start)), pass.viewport.width - thinnest);
  const int right = std::max(rounded(pass.xOf(column.covered.end)), left + thinnest);
  const int height = strip_.height();
  const double share = column.busy.real() / std::max(column.bucket.length().real(), pass.viewport.nsPerPixel);
  // An instant has no time to show, so it gets a tick of its own.
  const int least = column.busy.ns == 0 ? height * 2 / 3 : 2 * thinnest;
  const int filled = std::min(std::max(rounded(share * height), least), height);
  QRgb color = pass.shaded(colorOf(pass, column, column.leader));
  const bool hasBand = column.runnerUp != NameId::None && filled >= 6 * thinnest;
  if (!pass.dims)
    return strip_.setBar(left, right, filled, color, hasBand ? std::max(filled / 6, thinnest) : 0,
                         hasBand ? colorOf(pass, column, column.runnerUp) : 0);

  color = mix(color, pass.canvas, kDimming);
  const std::uint32_t offset = pass.lane.offset();
  const std::uint32_t before = pass.matches == nullptr ? 0 : pass.matches->countBefore(offset + column.events.first);
  const std::uint32_t count =
      pass.matches == nullptr ? 0 : pass.matches->countBefore(offset + column.events.last) - before;
  if (count == 0) return strip_.setBar(left, right, filled, color);
  const int matched = std::max(rounded(1.0 * filled * count / column.events.size()), (height + 1) * 3 / 5);
  strip_.setBar(left, right, std::max(filled, matched), matchColor(pass, pass.matches->select(before) - offset),
                std::max(filled - matched, 0), color);
}

void LanePainter::addEvent(const Pass& pass, const WideEvent& event, const QRectF& box, const QRect& clip) {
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
  strip_.setBar(left, right, strip_.height(), color);
  for (int i = 0; i < pixel && width >= 6 && strip_.height() >= 8; ++i) {
    strip_.trim(left + i, pixel - i);
    strip_.trim(right - 1 - i, pixel - i);
  }
  if (pass.showsOwnWork)
    pendingWaits_.push_back({pass.trace, pass.lane.eventAt(event.index), event.span.start, box, clip, color});
  const double from = std::max(left, 0) / pass.ratio;
  const double to = std::min(right, pass.viewport.width) / pass.ratio;
  if (to - from < kNarrowestLabeled || box.height() < kLowestLabeled) return;
  const LabelCache::Ink solid = takesDarkText(color) ? LabelCache::Ink::Dark : LabelCache::Ink::Light;
  pending_.push_back({{box.left() + from + 4, box.top(), to - from - 6, box.height()},
                      clip,
                      {pass.trace, pass.lane.eventAt(event.index)},
                      pass.dims && !isMatch ? LabelCache::Ink::Faint : solid});
}

void LanePainter::paintWaits(QPainter& painter) {
  constexpr double kNarrowest = 4;
  painter.save();
  painter.setBrush(QColor(currentTheme().canvas));
  for (const PendingWait& wait : std::exchange(pendingWaits_, {})) {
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
  for (const PendingLabel& label : std::exchange(pending_, {})) {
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
