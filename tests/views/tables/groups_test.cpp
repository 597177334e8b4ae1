#include <QCheckBox>

#include "tests/views/test_window.h"
#include "views/charts/chart.h"
#include "views/flame/flame_view.h"
#include "views/panel/fact_grid.h"

using namespace warpline;
using namespace warpline::test;

TEST_CASE("A module opens into its heaviest operator's shapes, and the roofline leads to a row") {
  TestWindow w(dataFile("torch_stacks.json.gz"));
  w.window.tables().currentPage()->setGroupBy("module");
  w.settle();
  w.click(w.rowPoint(0, 10), Qt::LeftButton, w.table().viewport());
  CHECK(w.cell(1, "name") == "aten::mm");
  CHECK_THAT(w.cell(2, "name"), Catch::Contains("BF16"));

  w.window.tables().currentPage()->setGroupBy("operator");
  w.settle();
  auto& roofline = w.find<Chart>("Rates of the groups");
  REQUIRE(roofline.data().line.size() == 3);
  w.click(roofline.toPixel(roofline.data().dots.at(0).center).toPoint(), Qt::LeftButton, &roofline);
  REQUIRE(w.session.highlight() != nullptr);
  const std::vector<Fact>& facts = w.find<FactGrid>("model-facts").facts();
  REQUIRE(facts.size() >= 4);
  CHECK(facts[0].label == "Operator");
  CHECK_THAT(facts[3].value, Catch::Contains("of the BF16 peak"));
  CHECK((w.find<QLabel>("occupancy").isVisible() && !w.find<QLabel>("occupancy-explanation").isVisible()));
}

TEST_CASE("The flame graph selects an example, and widens a node") {
  TestWindow w(dataFile("torch_stacks.json.gz"));
  w.press("Ctrl+Shift+G");
  w.find<QCheckBox>("Bottom-up").click();
  w.settle();
  auto& flame = *dynamic_cast<FlameView*>(&w.find<QWidget>("flame-graph"));
  const FlameNode node = flame.nodes().at(1);
  w.doubleClick(flame.boxOf(node).center().toPoint(), &flame);
  CHECK(w.session.selection()->event == node.example);
  CHECK(flame.boxOf(node).width() == flame.width());
}

TEST_CASE("Ranks have a heat map, and a collective leads to its partners") {
  TestWindow w(dataFile("ranks"));
  w.window.showTable("ranks");
  w.settle();
  const ChartData& map = w.find<Chart>("Communication by rank and step").data();
  CHECK(static_cast<double>(map.boxes.size()) == 4 * map.x.highest);
  const std::vector<Fact>& facts = w.find<FactGrid>("model-facts").facts();
  CHECK_THAT(facts.at(0).value, Catch::StartsWith("all_reduce of "));
  CHECK(std::ranges::count_if(
            facts, [](const Fact& fact) { return fact.value.ends_with("the last to join") && fact.link; }) == 1);
}
