#pragma once

#include <QDialog>
#include <QLabel>
#include <QPointer>

#include "timeline/table/counter_fields.h"
#include "views/panel/source_section.h"

namespace warpline {

/// The three lines that take the most of a sampled kernel's time. Each leads to the window with its source.
class HotLinesSection final : public FoldSection {
  Q_OBJECT

 public:
  HotLinesSection(Session& session, SourceSection& files);

  /// Hidden without one that has samples.
  void showKernel(const std::optional<JudgedKernel>& kernel);
  /// Opens the source at the line with that rank among the kernel's, or says why it cannot. A comparison shows the
  /// kernel of each run.
  void showSource(std::size_t rank = 0);

 private:
  Session& session_;
  SourceSection& files_;
  QLabel* open_;
  QLabel* lines_;
  const MeasuredKernel* kernel_ = nullptr;
  QPointer<QDialog> window_;
};

}  // namespace warpline
