#include "app/gui/preview.h"

#include "importers/preview.h"
#include "views/common/qt_text.h"
#include "views/theme/small_parts.h"

namespace warpline {

Preview::Preview(Session& session, const LatestTask& loading, QWidget* tables)
    : loading_(loading), progress_(makeLinkLabel()), reading_(session.background(), Urgency::Awaited) {
  progress_->setObjectName("preview-progress");
  progress_->setAlignment(Qt::AlignCenter);
  setTone(progress_, Tone::Dim);
  addWidget(tables);
  addWidget(progress_);
  polling_.setInterval(400);
  connect(&polling_, &QTimer::timeout, this, &Preview::poll);
  connect(progress_, &QLabel::linkActivated, this, &Preview::cancelWanted, Qt::QueuedConnection);
  connect(&session, &Session::tracesChanged, this, [this, &session] {
    setCurrentIndex(session.traces().isPreview() ? 1 : 0);
    if (session.traces().isPreview()) poll();
  });
}

void Preview::expect(const QString& file) {
  file_ = file;
  polling_.start();
}

void Preview::cancel() {
  file_.clear();
  polling_.stop();
  reading_.cancel();
}

void Preview::poll() {
  // An import that is further than this after the first interval ends about as soon as a preview would.
  constexpr double kSlow = 0.15;
  const Job* job = loading_.job();
  if (job == nullptr) return cancel();
  progress_->setText(QString("The analysis needs the whole trace. %1… %2% &nbsp; %3")
                         .arg(job->stage())
                         .arg(qRound(100 * job->progress()))
                         .arg(linkMarkup("cancel", "Cancel")));
  const QString file = std::exchange(file_, {});
  if (file.isEmpty() || job->progress() > kSlow) return;
  reading_.start([path = toPath(file)](Job& reading) { return openPreview(path, reading); },
                 [this](std::shared_ptr<const TraceSet> start) {
                   if (start && loading_.job() != nullptr) Q_EMIT ready(std::move(start));
                 });
}

}  // namespace warpline
