#pragma once

#include <QApplication>

namespace warpline {

/// Any read of a trace may find its cache damaged. Where that happens in the middle of handling an event, this has
/// the windows rebuild it instead of letting the program end.
class Application final : public QApplication {
 public:
  Application(int& argc, char** argv);

  /// Call before making one, to have it draw into memory alone.
  static void useNoDisplay();

  bool notify(QObject* receiver, QEvent* event) override;
};

}  // namespace warpline
