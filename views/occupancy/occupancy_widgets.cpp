#include "views/occupancy/occupancy_widgets.h"

#include <QWheelEvent>

#include <algorithm>

#include "views/common/qt_text.h"

namespace warpline {
namespace {

class NumberBox final : public QSpinBox {
 protected:
  void wheelEvent(QWheelEvent* event) override {
    if (!hasFocus()) return event->ignore();
    QSpinBox::wheelEvent(event);
  }
};

}  // namespace

QSpinBox* makeNumberBox(const QString& name, int lowest, int highest) {
  auto* box = new NumberBox;
  box->setObjectName(name);
  box->setAccessibleName(name);
  box->setRange(lowest, highest);
  box->setAlignment(Qt::AlignRight);
  box->setFocusPolicy(Qt::StrongFocus);
  box->setFixedSize(84, 24);
  return box;
}

void showNumber(QSpinBox& box, int value) {
  const QSignalBlocker blocker(box);
  if (box.value() != value) box.setValue(value);
}

GpuChooser::GpuChooser() {
  setObjectName("gpu");
  setAccessibleName("GPU");
  setPlaceholderText("Choose a GPU…");
  setFocusPolicy(Qt::StrongFocus);
  setMaxVisibleItems(static_cast<int>(knownGpus().size()));
  for (const GpuLimits& gpu : knownGpus()) addItem(toQt(toString(gpu.capability)) + "  " + toQt(gpu.examples));
}

void GpuChooser::showCapability(std::optional<ComputeCapability> capability) {
  const auto found =
      std::ranges::find(knownGpus(), capability, [](const GpuLimits& gpu) { return std::optional(gpu.capability); });
  setCurrentIndex(found == knownGpus().end() ? -1 : static_cast<int>(found - knownGpus().begin()));
}

const GpuLimits& GpuChooser::chosen() const {
  return knownGpus()[static_cast<std::size_t>(std::max(currentIndex(), 0))];
}

void GpuChooser::wheelEvent(QWheelEvent* event) { event->ignore(); }

}  // namespace warpline
