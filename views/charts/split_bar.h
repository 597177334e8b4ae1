#pragma once

#include <QWidget>

#include <vector>

namespace warpline {

/// One bar of parts that add up to a whole. A part that is wide enough has its label on it, and all have a tooltip.
class SplitBar final : public QWidget {
  Q_OBJECT

 public:
  struct Part {
    double share = 0;
    QRgb color = 0;
    /// From the longest to the shortest; the first that fits is drawn.
    QStringList labels;
    QString tip;
  };

  explicit SplitBar(const QString& name);
  void setParts(std::vector<Part> parts);
  [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }

 Q_SIGNALS:
  void clicked();

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;

 private:
  std::vector<Part> parts_;
};

}  // namespace warpline
