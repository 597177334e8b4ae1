#pragma once

#include <QComboBox>
#include <QSpinBox>

#include <optional>

#include "occupancy/gpu_limits.h"

// The inputs that the kernel panel and the calculator share.

namespace warpline {

/// It leaves the wheel to the panel that it scrolls in, unless it has the focus.
[[nodiscard]] QSpinBox* makeNumberBox(const QString& name, int lowest, int highest);
/// Without a signal, and without disturbing what is being typed.
void showNumber(QSpinBox& box, int value);

/// A list of all known GPUs.
class GpuChooser final : public QComboBox {
 public:
  GpuChooser();

  void showCapability(std::optional<ComputeCapability> capability);
  [[nodiscard]] const GpuLimits& chosen() const;

 protected:
  void wheelEvent(QWheelEvent* event) override;
};

}  // namespace warpline
