#pragma once

#include <QComboBox>
#include <QLabel>
#include <QTreeWidget>

#include "timeline/counters/measured_kernels.h"
#include "views/panel/source_section.h"

namespace warpline {

/// The source of one sampled kernel in one run, with a bar and the reasons beside each line that has samples.
class HotSourcePane final : public QWidget {
  Q_OBJECT

 public:
  /// `kernel` must have samples with lines, and belong to the session's traces. `files` finds and guards the files.
  HotSourcePane(Session& session, SourceSection& files, const MeasuredKernel& kernel, const QString& title);

  /// Goes to one of the kernel's lines, in whichever file that is.
  void goTo(const StackFrame& place);

 private:
  void readFile();
  void showLines();
  void openInEditor();

  SourceSection& files_;
  /// It keeps alive what the samples look into.
  std::shared_ptr<const TraceSet> traces_;
  const MeasuredKernel& kernel_;
  QComboBox* file_;
  QLabel* note_;
  QTreeWidget* lines_;
  Excerpt excerpt_;
  int wantedLine_ = 0;
  LatestTask reading_;
};

}  // namespace warpline
