#include "views/flame/flame_page.h"

#include <QScrollArea>
#include <QVBoxLayout>

#include "views/theme/small_parts.h"

namespace warpline {

FlamePage::FlamePage(Session& session, bool isOfHost)
    : session_(session),
      isOfHost_(isOfHost),
      idle_(new QCheckBox("Idle time")),
      bottomUp_(new QCheckBox("Bottom-up")),
      framework_(new QCheckBox("The framework's frames")),
      view_(new FlameView(session)),
      task_(session.background()) {
  const QString prefix = isOfHost ? "host-" : "";
  view_->setObjectName(prefix + "flame-graph");
  auto* options = new QHBoxLayout;
  options->setSpacing(16);
  for (QCheckBox* box : {idle_, bottomUp_, framework_}) {
    box->setObjectName(prefix + box->text());
    options->addWidget(box);
    connect(box, &QCheckBox::toggled, this, &FlamePage::refresh);
  }
  options->addStretch();
  if (!isOfHost) options->addWidget(makeLabel("A click selects an example · a double click widens", Tone::Dim));
  auto* scrolled = new QScrollArea;
  scrolled->setFrameShape(QFrame::NoFrame);
  scrolled->setWidgetResizable(true);
  scrolled->setWidget(view_);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(10, 2, 4, 0);
  layout->setSpacing(4);
  layout->addLayout(options);
  layout->addWidget(scrolled, 1);
  idle_->setVisible(!isOfHost);
  connect(&session, &Session::tracesChanged, this, [this] { view_->setNodes({}); });
  connect(&session, &Session::requestChanged, this, &FlamePage::refresh);
}

void FlamePage::showEvent(QShowEvent* /*event*/) {
  if (isStale_) refresh();
}

void FlamePage::refresh() {
  isStale_ = !isVisible() || !session_.hasTraces();
  if (isStale_) return task_.cancel();
  task_.start([request = session_.request(),
               options = FlameOptions{idle_->isChecked(), bottomUp_->isChecked(), framework_->isChecked(), isOfHost_}](
                  const Job& job) { return flameGraphOf(request, options, job); },
              [this](std::vector<FlameNode> nodes) { view_->setNodes(std::move(nodes)); });
}

}  // namespace warpline
