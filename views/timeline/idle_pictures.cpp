#include "views/timeline/idle_pictures.h"

#include <bit>
#include <thread>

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
    for (PictureCache* cache : {&coarse_, &fine_}) {
      cache->task.cancel();
      cache->pictures.clear();
      cache->ordered.clear();
    }
  });
  connect(&session, &Session::ownershipFound, this, &IdlePictures::changed);
}

void IdlePictures::prepare(const std::vector<RowRef>& gpus) {
  if (!session_.hasRangeOwnership()) return;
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

void IdlePictures::order(PictureCache& cache, const std::vector<Order>& wanted, Duration margin) {
  std::vector<Order> orders;
  bool isAllOrdered = true;
  for (const Order& one : wanted) {
    const auto held = cache.pictures.find(one.gpu);
    if (held != cache.pictures.end() && Order{one.gpu, held->second.window(), held->second.level()}.serves(one))
      continue;
    isAllOrdered =
        isAllOrdered && std::ranges::any_of(cache.ordered, [&](const Order& earlier) { return earlier.serves(one); });
    orders.push_back({one.gpu, {one.window.start - margin, one.window.end + margin}, one.level});
  }
  if (isAllOrdered) return;
  // While the view moves faster than pictures come, making them would only take a core from the frames.
  const auto pause = std::chrono::milliseconds(cache.ordered.empty() ? 0 : 30);
  cache.ordered = orders;
  cache.task.start(
      [orders, pause, traces = session_.request().traces](const Job& job) {
        std::this_thread::sleep_for(pause);
        job.throwIfCanceled();
        std::map<RowRef, IdlePicture> made;
        for (const Order& one : orders)
          made.try_emplace(one.gpu, (*traces)[one.gpu.trace], one.gpu.row, one.window, one.level, job);
        return made;
      },
      [this, &cache](std::map<RowRef, IdlePicture> made) {
        constexpr std::size_t kMostKept = 32;
        if (cache.pictures.size() < kMostKept) made.merge(cache.pictures);
        cache.pictures = std::move(made);
        cache.ordered.clear();
        Q_EMIT changed();
      });
}

IdlePictures::Reader IdlePictures::readerOf(RowRef gpu) const {
  const auto from = [gpu](const PictureCache& cache) {
    const auto found = cache.pictures.find(gpu);
    return found == cache.pictures.end() ? nullptr : &found->second;
  };
  return {session_.traces().clock(gpu.trace), from(fine_), from(coarse_)};
}

}  // namespace warpline
