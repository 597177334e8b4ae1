#pragma once

#include <QObject>
#include <QTimer>

#include "timeline/platform/file.h"
#include "views/session/session.h"

namespace warpline {

/// Keeps what the user has made of each trace in the user's data folder: bookmarks at once, and the view soon after
/// each change.
class StateKeeper final : public QObject {
  Q_OBJECT

 public:
  explicit StateKeeper(Session& session);

  /// Saves the state of the open traces, and opens `traces` with theirs.
  /// `given` came with the trace, and holds unless the user has already seen it and saved a view over it. After a
  /// preview, for which nothing is saved, it always holds.
  void open(std::shared_ptr<const TraceSet> traces, const std::optional<ViewState>& given = {});
  void save();

 Q_SIGNALS:
  void failed(const QString& message);

 private:
  [[nodiscard]] std::optional<ViewState> loadView(const TraceSet& traces);
  void saveView();
  void saveBookmarks();

  Session& session_;
  /// Empty while there is no view that may be written.
  Path viewFile_;
  /// The traces that `savedBookmarks_` are on. Null while there are none whose bookmarks are kept.
  std::shared_ptr<const TraceSet> traces_;
  /// As last read or written, to tell this window's changes from another's.
  std::vector<Bookmark> savedBookmarks_;
  bool isViewChanged_ = false;
  bool hasReportedFailure_ = false;
  QTimer delay_;
};

}  // namespace warpline
