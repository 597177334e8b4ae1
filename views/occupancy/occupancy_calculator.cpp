#include "views/occupancy/occupancy_calculator.h"

#include <QGridLayout>

#include "timeline/analysis/occupancy/occupancy_text.h"
#include "timeline/base/units.h"
#include "views/common/qt_text.h"
#include "views/occupancy/occupancy_view.h"
#include "views/theme/event_colors.h"
#include "views/theme/small_parts.h"

namespace warpline {
namespace {

constexpr int kRegisterStep = 8;

/// Where the calculator starts without a trace: a common launch on an H100.
OccupancyInputs exampleLaunch() {
  return {limitsOf({9, 0}), {.threads = 256, .registers = 64}, {.blocks = 4096, .smCount = 132}};
}

int roundUp(double value, int step) { return std::max(static_cast<int>(std::ceil(value / step)), 1) * step; }

ChartData mapOf(const GpuLimits& gpu, const BlockNeeds& needs) {
  const auto at = [gpu, needs](int threads, int registers) {
    return computeOccupancy(gpu, withKnob(withKnob(needs, Knob::Threads, threads), Knob::Registers,
                                          std::min(registers, gpu.registersPerThread)));
  };
  const int top = roundUp(gpu.registersPerThread, kRegisterStep);
  ChartData chart{.x = {0, kMaxThreadsPerBlock, {}}, .y = {0, 1.0 * top, {}}};
  for (int part = 1; part <= 4; ++part) {
    chart.x.ticks.push_back({part * 256.0, QString::number(part * 256) + (part == 4 ? " threads" : "")});
    chart.y.ticks.push_back({part * top / 4.0, QString::number(std::min(part * top / 4, gpu.registersPerThread)) +
                                                   (part == 4 ? " regs" : "")});
  }
  std::map<double, QRgb> colors{{0, currentTheme().canvas}};
  for (int threads = kWarpSize; threads <= kMaxThreadsPerBlock; threads += kWarpSize) {
    for (int registers = kRegisterStep; registers <= top; registers += kRegisterStep) {
      const double percent = at(threads, registers).percent;
      if (!colors.contains(percent)) colors[percent] = colorOfPercent(percent);
      chart.boxes.push_back({{1.0 * threads - kWarpSize, 1.0 * threads},
                             {1.0 * registers - kRegisterStep, 1.0 * registers},
                             colors[percent]});
    }
  }
  chart.marker = {roundUp(needs.threads, kWarpSize) - kWarpSize / 2.0,
                  std::min(roundUp(needs.registers, kRegisterStep), top) - kRegisterStep / 2.0};
  chart.describe = [at](QPointF point) {
    const int threads = roundUp(point.x(), kWarpSize);
    const int registers = roundUp(point.y(), kRegisterStep);
    return QString("%1 threads, up to %2 registers: %3")
        .arg(threads)
        .arg(registers)
        .arg(toQt(formatPercent(at(threads, registers).percent)));
  };
  return chart;
}

std::vector<BarList::Bar> useBars(const GpuLimits& gpu, const BlockNeeds& needs) {
  const Theme& theme = currentTheme();
  std::vector<BarList::Bar> bars;
  for (const ResourceUse& use : resourceUse(gpu, needs)) {
    const auto capacity = static_cast<double>(std::max<std::int64_t>(use.used + use.free + use.stranded, 1));
    const auto share = [&](std::int64_t amount) { return static_cast<double>(amount) / capacity; };
    const auto text = [&](std::int64_t amount) {
      return toQt(use.resource == Resource::SharedMemory && amount > 0 ? formatBytes(static_cast<double>(amount))
                                                                       : formatCount(amount));
    };
    QString label = toQt(infoOf(use.resource).label);
    label[0] = label[0].toUpper();
    bars.push_back(
        {label,
         {{share(use.used), theme.accent}, {share(use.free), theme.neutral}, {share(use.stranded), theme.caution}},
         text(use.used) + " / " + text(use.free) + " / " + text(use.stranded)});
  }
  return bars;
}

}  // namespace

OccupancyCalculator::OccupancyCalculator(QWidget* parent)
    : QDialog(parent),
      subject_(new ElidedLabel(Tone::Dim)),
      gpu_(new GpuChooser),
      carveOut_(new QComboBox),
      map_(new Chart("Occupancy over block size and registers", 210)),
      use_(new BarList("Use of an SM")),
      tail_(makeParagraph({}, Tone::Dim)) {
  setWindowTitle("Occupancy calculator");
  tail_->setObjectName("tail");
  auto* view = new OccupancyView(model_);
  view->setFixedWidth(360);
  auto* left = new QVBoxLayout;
  left->addWidget(subject_);
  auto* heading = new QHBoxLayout;
  heading->addWidget(makeHeading("Theoretical occupancy"), 1);
  heading->addWidget(view->figure());
  left->addLayout(heading);
  view->reserveText();
  tail_->setFixedHeight(3 * fontMetrics().lineSpacing());
  tail_->setAlignment(Qt::AlignTop);
  left->addWidget(view);
  left->addStretch();

  QString scale = "Occupancy over block size and registers: ";
  for (const int percent : {25, 50, 75, 100})
    scale += QString("<font color=%1>■</font> %2% ").arg(QColor(colorOfPercent(percent)).name()).arg(percent);
  const Theme& theme = currentTheme();
  QLabel* useKey = makeLinkLabel(
      QString("One SM: <font color=%1>■</font> used / <font color=%2>■</font> free / <font color=%3>■</font> stranded")
          .arg(QColor(theme.accent).name(), QColor(theme.neutral).name(), QColor(theme.caution).name()));
  useKey->setToolTip(
      "Free: enough for more blocks, which another resource keeps out.\nStranded: left over, but too little for a "
      "block.");
  QLabel* mapKey = makeLinkLabel(scale);
  auto* right = new QVBoxLayout;
  right->addLayout(makeInputs());
  for (QWidget* widget :
       std::initializer_list<QWidget*>{tail_, makeDivider(), mapKey, map_, makeDivider(), useKey, use_})
    right->addWidget(widget);
  for (QLabel* key : {mapKey, useKey}) key->setFocusPolicy(Qt::NoFocus);
  right->addStretch();
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(16, 12, 16, 12);
  layout->setSpacing(24);
  left->setSpacing(6);
  right->setSpacing(4);
  layout->addLayout(left);
  layout->addLayout(right, 1);

  connect(map_, &Chart::dragged, this, [this](QPointF /*from*/, QPointF to) {
    moveOnMap(roundUp(to.x(), kWarpSize), roundUp(to.y(), kRegisterStep));
  });
  connect(map_, &Chart::stepped, this, [this](QPoint step) {
    const BlockNeeds& needs = model_.inputs().needs;
    moveOnMap(roundUp(needs.threads + step.x() * kWarpSize, kWarpSize),
              roundUp(needs.registers + step.y() * kRegisterStep, kRegisterStep));
  });
  connect(&model_, &OccupancyModel::changed, this, &OccupancyCalculator::refresh);
  load(exampleLaunch(), {});
  resize(940, 640);
}

void OccupancyCalculator::load(OccupancyInputs inputs, const QString& kernel) {
  QString subject = kernel.isEmpty() ? "An example. Select a kernel first to start from its launch." : kernel;
  if (!inputs.gpu) {
    inputs.gpu = exampleLaunch().gpu;
    subject = "GPU unknown, 9.0 assumed: " + subject;
  }
  subject_->setFullText(subject);
  model_.load(inputs);
}

QLayout* OccupancyCalculator::makeInputs() {
  auto* grid = new QGridLayout;
  grid->setHorizontalSpacing(12);
  grid->setColumnStretch(1, 1);
  carveOut_->setObjectName("carve-out");
  carveOut_->setAccessibleName("Carve-out");
  grid->addWidget(makeLabel("GPU", Tone::Dim), 0, 0);
  grid->addWidget(gpu_, 0, 1, 1, 3);
  grid->addWidget(makeLabel("Carve-out", Tone::Dim), 1, 0);
  grid->addWidget(carveOut_, 1, 1, 1, 3);
  connect(gpu_, &QComboBox::activated, this, [this] {
    OccupancyInputs next = model_.inputs();
    next.gpu = gpu_->chosen();
    next.grid.maxActiveClusters = 0;
    model_.set(next);
  });
  connect(carveOut_, &QComboBox::activated, this, [this] {
    OccupancyInputs next = model_.inputs();
    next.needs.carveOutPercent =
        carveOut_->currentData().isValid() ? std::optional(carveOut_->currentData().toInt()) : std::nullopt;
    model_.set(next);
  });
  using In = const OccupancyInputs&;
  constexpr int kLargest = std::numeric_limits<int>::max();
  addNumber(
      *grid, "Blocks in the grid", "", kLargest,
      [](In in) { return static_cast<int>(std::min<std::int64_t>(in.grid.blocks, std::int64_t{kLargest})); },
      [](OccupancyInputs& in, int value) { in.grid.blocks = value; });
  addNumber(
      *grid, "SMs", "In a green context or a MIG instance, that partition's SMs", 4096,
      [](In in) { return in.grid.smCount; }, [](OccupancyInputs& in, int value) { in.grid.smCount = value; });
  addNumber(
      *grid, "Blocks per cluster", "0 without clusters", 16, [](In in) { return in.grid.blocksPerCluster; },
      [](OccupancyInputs& in, int value) {
        in.grid.blocksPerCluster = value;
        in.grid.maxActiveClusters = 0;
      });
  addNumber(
      *grid, "Most active clusters", "From the trace or cudaOccupancyMaxActiveClusters; 0 if unknown", 1 << 20,
      [](In in) { return in.grid.maxActiveClusters; },
      [](OccupancyInputs& in, int value) { in.grid.maxActiveClusters = value; });
  addNumber(
      *grid, "Barriers per block", "They set a limit from compute capability 9.0 on. Traces do not record them.",
      kMaxBarriersPerBlock, [](In in) { return in.needs.barriers; },
      [](OccupancyInputs& in, int value) { in.needs.barriers = value; });
  return grid;
}

void OccupancyCalculator::addNumber(QGridLayout& grid, const QString& title, const QString& help, int highest,
                                    std::function<int(const OccupancyInputs&)> read,
                                    std::function<void(OccupancyInputs&, int)> write) {
  QSpinBox* box = makeNumberBox(title, 0, highest);
  box->setToolTip(help);
  // Two to a line, below the two lists.
  const int position = grid.count() / 2 + 2;
  grid.addWidget(makeLabel(title, Tone::Dim), position / 2, position % 2 * 2);
  grid.addWidget(box, position / 2, position % 2 * 2 + 1, Qt::AlignLeft);
  connect(&model_, &OccupancyModel::changed, box,
          [this, box, read = std::move(read)] { showNumber(*box, read(model_.inputs())); });
  connect(box, &QSpinBox::valueChanged, this, [this, write = std::move(write)](int value) {
    OccupancyInputs next = model_.inputs();
    write(next, value);
    model_.set(next);
  });
}

void OccupancyCalculator::moveOnMap(int threads, int registers) {
  model_.setKnob(Knob::Threads, std::min(threads, kMaxThreadsPerBlock));
  model_.setKnob(Knob::Registers, std::min(registers, gpu_->chosen().registersPerThread));
}

void OccupancyCalculator::showCarveOuts(const GpuLimits& gpu) {
  const BlockNeeds& needs = model_.inputs().needs;
  const QString size = toQt(formatBytes(computeOccupancy(gpu, needs).carveOutBytes));
  carveOut_->clear();

  if (gpu.carveOutSteps.empty()) return carveOut_->addItem("Fixed at " + size);
  carveOut_->addItem(needs.carveOutBytes ? "As the driver set it: " + size : "No preference: the largest");
  for (const int kibibytes : gpu.carveOutSteps) {
    const int percent = std::min(kibibytes * 1024 * 100 / gpu.sharedPerSm, 100);
    carveOut_->addItem(QString("Prefer %1 KiB (%2%)").arg(kibibytes).arg(percent), percent);
  }
  if (!needs.carveOutPercent) return;
  if (carveOut_->findData(*needs.carveOutPercent) < 0)
    carveOut_->addItem(QString("Prefer %1%: %2").arg(*needs.carveOutPercent).arg(size), *needs.carveOutPercent);
  carveOut_->setCurrentIndex(carveOut_->findData(*needs.carveOutPercent));
}

void OccupancyCalculator::refresh() {
  const auto& [gpu, needs, grid, isLibraryKernel, sharePercent, spills] = model_.inputs();
  if (!gpu) return;
  const Occupancy occupancy = computeOccupancy(*gpu, needs);
  gpu_->showCapability(gpu->capability);
  showCarveOuts(*gpu);
  map_->setData(mapOf(*gpu, needs));
  use_->setBars(useBars(*gpu, needs));
  tail_->setText(toQt(describeTail(occupancy, grid)));
}

}  // namespace warpline
