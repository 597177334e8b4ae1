#include "app/gui/start_page.h"

#include <QFileInfo>
#include <QVBoxLayout>

#include "views/theme/small_parts.h"
#include "views/theme/theme.h"

namespace warpline {
namespace {

constexpr int kColumnWidth = 600;
constexpr int kBarSteps = 1000;

constexpr const char* kRecipes =
    "Warpline\t\twarpline record -o run.sqlite -- ./your_program\n"
    "Nsight Systems\tnsys profile -o run ./your_program\n"
    "PyTorch\t\twith torch.profiler.profile() as p: …; p.export_chrome_trace(\"run.json\")\n"
    "JAX\t\twith jax.profiler.trace(\"run\"): …";

QWidget* centered(std::initializer_list<QWidget*> widgets) {
  auto* column = new QWidget;
  column->setFixedWidth(kColumnWidth);
  auto* layout = new QVBoxLayout(column);
  layout->setSpacing(12);
  for (QWidget* widget : widgets) layout->addWidget(widget);
  auto* page = new QWidget;
  (new QVBoxLayout(page))->addWidget(column, 0, Qt::AlignCenter);
  return page;
}

QWidget* buttonRow(std::initializer_list<QPushButton*> buttons) {
  auto* row = new QWidget;
  auto* layout = new QHBoxLayout(row);
  layout->setContentsMargins({});
  for (QPushButton* button : buttons) {
    button->setObjectName(button->text());
    button->setMinimumSize(130, 30);
    layout->addWidget(button);
  }
  layout->addStretch();
  return row;
}

}  // namespace

StartPage::StartPage(const LatestTask& loading)
    : loading_(loading),
      recent_(makeLinkLabel()),
      name_(makeHeading({})),
      stage_(makeLabel({}, Tone::Dim)),
      bar_(new QProgressBar) {
  QLabel* title = makeLabel("Warpline");
  title->setFont(uiFont(15, QFont::DemiBold));
  auto* open = new QPushButton("Open a trace…");
  auto* record = new QPushButton("Record a program…");
  auto* sample = new QPushButton("Open the sample");
  auto* cancel = new QPushButton("Cancel");
  QLabel* recipes = makeParagraph(kRecipes, Tone::Dim);
  recipes->setFont(uiFont(-1));
  recent_->setObjectName("recent");
  addWidget(centered(
      {title, makeParagraph("Open, or drop here, a trace from Nsight Systems, nvprof, PyTorch or JAX.", Tone::Dim),
       buttonRow({open, record, sample}), recent_, makeDivider(), makeHeading("To record one"), recipes}));
  bar_->setRange(0, kBarSteps);
  bar_->setTextVisible(false);
  addWidget(centered({name_, bar_, stage_, buttonRow({cancel})}));

  polling_.setInterval(40);
  connect(&polling_, &QTimer::timeout, this, &StartPage::poll);
  connect(open, &QPushButton::clicked, this, &StartPage::openWanted);
  connect(record, &QPushButton::clicked, this, &StartPage::recordWanted);
  connect(sample, &QPushButton::clicked, this, &StartPage::sampleWanted);
  connect(cancel, &QPushButton::clicked, this, &StartPage::cancelWanted);
  connect(
      recent_, &QLabel::linkActivated, this,
      [this](const QString& position) { Q_EMIT fileWanted(recentFiles_.value(position.toInt())); },
      Qt::QueuedConnection);
}

void StartPage::showWelcome(const QStringList& recentFiles) {
  recentFiles_ = recentFiles;
  QStringList lines;
  for (const QString& path : recentFiles) {
    const QFileInfo file(path);
    lines << linkMarkup(QString::number(lines.size()), file.fileName()) + " &nbsp; " +
                 fontMetrics().elidedText(file.path(), Qt::ElideMiddle, kColumnWidth / 2).toHtmlEscaped();
  }
  setTone(recent_, Tone::Dim);
  recent_->setText("<p style='line-height:135%'>" + lines.join("<br>") + "</p>");
  recent_->setVisible(!lines.isEmpty());
  setCurrentIndex(0);
}

void StartPage::showProgress(const QString& name) {
  name_->setText(name);
  setCurrentIndex(1);
  polling_.start();
  poll();
}

void StartPage::poll() {
  const Job* job = loading_.job();
  if (job == nullptr) return polling_.stop();
  bar_->setValue(qRound(job->progress() * kBarSteps));
  stage_->setText(QString("%1… %2%").arg(job->stage()).arg(qRound(100 * job->progress())));
}

}  // namespace warpline
