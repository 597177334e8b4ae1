#include "timeline/table/launch_fields.h"

#include "timeline/base/units.h"

namespace warpline {

std::vector<Field<Launch>> shapeFields() {
  using enum ColumnType;
  const auto whole = [](Dim3 Launch::*size) {
    return
        [=](const Launch& launch) { return (launch.*size).volume() == 0 ? Value() : Value(formatDim3(launch.*size)); };
  };
  const auto part = [](Dim3 Launch::*size, std::int32_t Dim3::*axis) {
    return [=](const Launch& launch) { return (launch.*size).volume() == 0 ? Value() : known((launch.*size).*axis); };
  };
  return {
      {{"grid", "Grid", Text, Shown::ForPeople, "The blocks of the grid, in each dimension"}, whole(&Launch::grid)},
      {{"block", "Block", Text, Shown::ForPeople, "The threads of a block, in each dimension"}, whole(&Launch::block)},
      {{"grid_x", "Grid x", Count, Shown::OnRequest, "Blocks of the grid along x"}, part(&Launch::grid, &Dim3::x)},
      {{"grid_y", "Grid y", Count, Shown::OnRequest, "Blocks of the grid along y"}, part(&Launch::grid, &Dim3::y)},
      {{"grid_z", "Grid z", Count, Shown::OnRequest, "Blocks of the grid along z"}, part(&Launch::grid, &Dim3::z)},
      {{"block_x", "Block x", Count, Shown::OnRequest, "Threads of a block along x"}, part(&Launch::block, &Dim3::x)},
      {{"block_y", "Block y", Count, Shown::OnRequest, "Threads of a block along y"}, part(&Launch::block, &Dim3::y)},
      {{"block_z", "Block z", Count, Shown::OnRequest, "Threads of a block along z"}, part(&Launch::block, &Dim3::z)},
      {{"cluster_x", "Cluster x", Count, Shown::OnRequest, "Blocks of a cluster along x"},
       part(&Launch::cluster, &Dim3::x)},
      {{"cluster_y", "Cluster y", Count, Shown::OnRequest, "Blocks of a cluster along y"},
       part(&Launch::cluster, &Dim3::y)},
      {{"cluster_z", "Cluster z", Count, Shown::OnRequest, "Blocks of a cluster along z"},
       part(&Launch::cluster, &Dim3::z)},
  };
}

std::string describeShape(const Launch& launch) {
  if (launch.grid.volume() == 0 || launch.block.volume() == 0) return "size not recorded";
  const std::string text = "grid " + formatDim3(launch.grid) + ", block " + formatDim3(launch.block);
  return launch.cluster.volume() > 1 ? text + ", cluster " + formatDim3(launch.cluster) : text;
}

}  // namespace warpline
