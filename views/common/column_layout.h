#pragma once

#include <QVBoxLayout>

#include <initializer_list>

namespace warpline {

/// The widgets one under the other, with any room to spare below them.
[[nodiscard]] inline QVBoxLayout* makeColumn(std::initializer_list<QWidget*> widgets) {
  auto* layout = new QVBoxLayout;
  layout->setSpacing(4);
  for (QWidget* widget : widgets) layout->addWidget(widget);
  layout->addStretch();
  return layout;
}

}  // namespace warpline
