#include "views/timeline/idle_pictures.h"

#include <bit>

namespace warpline {
namespace {

int coarseLevelOf(const Trace& trace, RowId gpu) {
  const std::int64_t buckets = std::clamp<std::int64_t>(trace.row(gpu).work / 16, 4096, 65536);
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(trace.facts().extent.length().ns / buckets)));
}

}  // namespace

IdlePictures::IdlePictures(const Session& session)
    : session_(session), coarse_(session.background()), fine_(session.background()) {
  connect(&session, &Session::tracesChanged, this, [this] {
    for (Shelf* shelf : {&coarse_, &fine_}) {
      shelf->task.cancel();
      shelf->pictures.clear();
      shelf->ordered.clear();
    }
  });
  connect(&session, &Session::ownershipFound, this, &IdlePictures::changed);
}

void IdlePictures::prepare(const std::vector<RowRef>& gpus) {
  if (!session_.ownerships()) return;
  const Viewport& viewport = session_.viewport();
  const int level = std::max(static_cast<int>(std::floor(std::log2(viewport.nsPerPixel))), 0);
  const TimeRange visible = viewport.visible();
  // A quarter of a view ahead, so that panning seldom meets the edge.
  const Duration ahead = visible.length() / 4;
  std::vector<Order> coarse;
  std::vector<Order> fine;
  for (const RowRef gpu : gpus) {
    const Trace& trace = session_.traces()[gpu.trace];
    if (const int coarseLevel = coarseLevelOf(trace, gpu.row); level >= coarseLevel) {
      coarse.push_back({gpu, trace.facts().extent, coarseLevel});
    } else {
      fine.push_back(
          {gpu, session_.traces().clock(gpu.trace).toLocal({visible.start - ahead, visible.end + ahead}), level});
    }
  }
  order(coarse_, coarse, {});
  order(fine_, fine, ahead * 2);
}

void IdlePictures::order(Shelf& shelf, const std::vector<Order>& wanted, Duration margin) {
  std::vector<Order> orders;
  bool isAllOrdered = true;
  for (const Order& one : wanted) {
    const auto held = shelf.pictures.find(one.gpu);
    if (held != shelf.pictures.end() && Order{one.gpu, held->second.window(), held->second.level()}.serves(one))
      continue;
    isAllOrdered =
        isAllOrdered && std::ranges::any_of(shelf.ordered, [&](const Order& earlier) { return earlier.serves(one); });
    orders.push_back({one.gpu, {one.window.start - margin, one.window.end + margin}, one.level});
  }
  if (isAllOrdered) return;
  shelf.ordered = orders;
  shelf.task.start(
      [orders, traces = session_.question().traces, ownerships = session_.ownerships()](const Job& job) {
        std::map<RowRef, IdlePicture> made;
        for (const Order& one : orders)
          made.try_emplace(one.gpu, (*traces)[one.gpu.trace], (*ownerships)[indexOf(one.gpu.trace)], one.gpu.row,
                           one.window, one.level, job);
        return made;
      },
      [this, &shelf](std::map<RowRef, IdlePicture> made) {
        constexpr std::size_t kMostKept = 32;
        if (shelf.pictures.size() < kMostKept) made.merge(shelf.pictures);
        shelf.pictures = std::move(made);
        shelf.ordered.clear();
        Q_EMIT changed();
      });
}

IdlePicture::Shares IdlePictures::sharesOf(RowRef gpu, TimeRange range) const {
  const TimeRange local = session_.traces().clock(gpu.trace).toLocal(range);
  const auto fine = fine_.pictures.find(gpu);
  if (fine != fine_.pictures.end() && local.clippedTo(fine->second.window()) == local)
    return fine->second.sharesOf(local);
  const auto coarse = coarse_.pictures.find(gpu);
  return coarse == coarse_.pictures.end() ? IdlePicture::Shares() : coarse->second.sharesOf(local);
}

}  // namespace warpline
