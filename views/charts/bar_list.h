#pragma once

#include <QWidget>

#include <vector>

namespace warpline {

/// Rows of a label, a bar of stacked parts, and a figure.
class BarList final : public QWidget {
 public:
  struct Part {
    double share = 0;
    QRgb color = 0;
  };
  struct Bar {
    QString label;
    std::vector<Part> parts;
    QString figure;
    /// The share of the width that is left empty before the parts.
    double indent = 0;
  };

  explicit BarList(const QString& name);
  void setBars(std::vector<Bar> bars);
  [[nodiscard]] const std::vector<Bar>& bars() const { return bars_; }

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  std::vector<Bar> bars_;
};

}  // namespace warpline
