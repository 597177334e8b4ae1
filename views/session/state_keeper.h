#pragma once

#include <QObject>
#include <QTimer>

#include "timeline/platform/file.h"
#include "views/session/session.h"

namespace warpline {

/// Keeps each trace's ViewState in a file of its own in the user's data folder, and saves it soon after each change.
class StateKeeper final : public QObject {
  Q_OBJECT

 public:
  explicit StateKeeper(Session& session);

  /// Saves the state of the open traces, and opens `traces` with theirs.
  /// `shared` came with the trace. It holds unless the user has saved a view since the file was written.
  /// After a preview, for which nothing is saved, it always holds.
  void open(std::shared_ptr<const TraceSet> traces, const std::optional<ViewState>& shared = {});
  void save();

 Q_SIGNALS:
  void failed(const QString& message);

 private:
  [[nodiscard]] ViewState load(const TraceSet& traces);

  Session& session_;
  /// Empty while there is nothing that may be written.
  Path file_;
  /// As last read or written, to tell this window's changes from another's.
  std::vector<Bookmark> knownBookmarks_;
  bool isChanged_ = false;
  bool hasReportedFailure_ = false;
  QTimer delay_;
};

}  // namespace warpline
