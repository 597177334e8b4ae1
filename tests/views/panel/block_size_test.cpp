#include <QSpinBox>

#include "tests/support/files.h"
#include "tests/support/scene.h"
#include "tests/views/test_window.h"
#include "views/charts/bar_list.h"

using namespace warpline;
using namespace warpline::test;

namespace {

void selectKernel(TestWindow& w, std::string_view name) {
  w.session.select(Selection{w.named(name), w.session.traces().spanOf(w.named(name))});
  w.settle();
}

Traces launchOf(const Launch& shape) {
  return stage([&](Scene& scene) { scene.kernel({10, 100}, {.shape = shape}); });
}

}  // namespace

TEST_CASE("one click tries the best block size, with the grid that keeps the work") {
  TestWindow w;
  selectKernel(w, "hash_cells");
  CHECK_THAT(w.label("best-block-size"), mentions("try 64 threads") && mentions("for 100%"));
  w.followLink("best-block-size", 0);
  CHECK(w.label("occupancy") == "100%");
  CHECK_FALSE(w.find<QLabel>("best-block-size").isVisible());
  // Typing passes through 1 and 12, whose grids are rounded up.
  for (const int threads : {1, 12, 128}) w.find<QSpinBox>("Threads per block").setValue(threads);
  CHECK_THAT(w.label("waves"), mentions("3.88 waves"));
}

TEST_CASE("the best block size comes with a warning where shared memory is likely to grow") {
  TestWindow w;
  selectKernel(w, "sph::forces");
  CHECK_THAT(w.label("best-block-size"), mentions("for 100%") && mentions("may well grow with the block"));
}

TEST_CASE("no block size is advised for a grid that has too few threads in all") {
  Launch shape = shapeOf(132);
  shape.block = {32, 1, 1};
  TestWindow w(launchOf(shape));
  CHECK_FALSE(w.find<QLabel>("best-block-size").isVisible());
}

TEST_CASE("the bars of the limits share one scale, and mark the limiter") {
  TestWindow w;
  selectKernel(w, "hash_cells");
  const std::vector<BarList::Bar>& bars = w.find<BarList>("Blocks per SM that each resource allows").bars();
  CHECK(bars.at(3).figure == "limit: 32 blocks");
  CHECK(bars.at(2).figure == "64 blocks");
  CHECK(bars.at(2).parts.at(0).share == 2 * bars.at(3).parts.at(0).share);
}

TEST_CASE("a kernel that spills is not advised to shed registers") {
  Launch shape = shapeOf(132 * 12, 128);
  shape.localBytes = GENERATE(0, 64);
  TestWindow w(launchOf(shape));
  CHECK_THAT(w.label("occupancy-explanation"),
             mentions(shape.localBytes > 0 ? "already uses local memory" : "registers would allow"));
}
