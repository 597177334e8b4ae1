#pragma once

#include <QLabel>

#include "timeline/table/counter_fields.h"
#include "views/charts/bar_list.h"
#include "views/charts/chart.h"
#include "views/panel/fact_grid.h"
#include "views/panel/fold_section.h"
#include "views/session/session.h"

namespace warpline {

/// The verdict on a measured kernel, its throughputs, and its achieved beside its theoretical occupancy.
class VerdictSection final : public FoldSection {
 public:
  explicit VerdictSection(Session& session);

  /// Hidden without one.
  void showKernel(const std::optional<JudgedKernel>& kernel);

 private:
  const Session& session_;
  QLabel* verdict_;
  QLabel* gain_;
  BarList* bars_;
  Changes fix_;
};

/// The evidence for that verdict: what the kernel wastes, what its warps wait for, and its place on the roofline.
class CounterSection final : public FoldSection {
 public:
  CounterSection();

  void showKernel(const std::optional<JudgedKernel>& kernel);

 private:
  FactGrid* facts_;
  QLabel* stallTitle_;
  BarList* stalls_;
  QLabel* rooflineTitle_;
  Chart* roofline_;
  QLabel* origin_;
};

}  // namespace warpline
