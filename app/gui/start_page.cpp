#include "app/gui/start_page.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QDir>
#include <QFileInfo>
#include <QFontDatabase>
#include <QLineEdit>
#include <QPushButton>
#include <QScrollArea>
#include <QToolButton>

#include <array>

#include "app/gui/trace_paths.h"
#include "timeline/platform/folders.h"
#include "views/common/column_layout.h"
#include "views/common/qt_text.h"
#include "views/theme/icons.h"
#include "views/theme/small_parts.h"
#include "views/theme/theme.h"

namespace warpline {
namespace {

constexpr int kColumnWidth = 900;
constexpr int kBarSteps = 1000;

constexpr auto kRecipes = std::to_array<std::pair<const char*, const char*>>({
    {"Any CUDA program", "warpline record -o run.sqlite -- ./your_program"},
    {"PyTorch", R"(with torch.profiler.profile(on_trace_ready=lambda p: p.export_chrome_trace("run.json")): train())"},
    {"JAX", R"(with jax.profiler.trace("run"): train().block_until_ready())"},
    {"Nsight Systems", "nsys profile -t cuda,nvtx -o run ./your_program"},
});

/// It scrolls, so that it never keeps the window from being made small.
QWidget* centered(QVBoxLayout* layout) {
  auto* column = new QWidget;
  column->setMaximumWidth(kColumnWidth);
  column->setLayout(layout);
  layout->setSpacing(10);
  auto* page = new QWidget;
  auto* grid = new QGridLayout(page);
  grid->addWidget(column, 1, 1);
  grid->setColumnStretch(1, 1000);
  for (const int edge : {0, 2}) {
    grid->setRowStretch(edge, 1);
    grid->setColumnStretch(edge, 1);
  }
  auto* scroller = new QScrollArea;
  scroller->setFrameShape(QFrame::NoFrame);
  scroller->setFocusPolicy(Qt::NoFocus);
  scroller->setWidgetResizable(true);
  scroller->setWidget(page);
  return scroller;
}

QWidget* buttonRow(std::initializer_list<QPushButton*> buttons) {
  auto* row = new QWidget;
  auto* layout = new QHBoxLayout(row);
  layout->setContentsMargins({});
  for (QPushButton* button : buttons) {
    button->setObjectName(button->text().trimmed());
    button->setMinimumSize(160, 32);
    layout->addWidget(button);
  }
  layout->addStretch();
  return row;
}

QWidget* makeRecipes() {
  auto* recipes = new QWidget;
  auto* grid = new QGridLayout(recipes);
  grid->setContentsMargins({});
  grid->setVerticalSpacing(4);
  int row = 0;
  for (const auto& [tool, recipe] : kRecipes) {
    auto* line = new QLineEdit(recipe);
    QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    font.setPixelSize(uiFont(-2).pixelSize());
    line->setFont(font);
    line->setReadOnly(true);
    line->setCursorPosition(0);
    line->setAccessibleName(tool);
    auto* copy = new QToolButton;
    copy->setObjectName(QString("copy ") + tool);
    copy->setText("Copy");
    QObject::connect(copy, &QToolButton::clicked, line, [line] { QApplication::clipboard()->setText(line->text()); });
    grid->addWidget(makeLabel(tool, Tone::Dim), row, 0);
    grid->addWidget(line, row, 1);
    grid->addWidget(copy, row++, 2);
  }
  return recipes;
}

/// One entry of a list: a line of links, and a smaller line under it.
QString entryMarkup(const QString& links, const QString& below) {
  return "<p style='margin:0 0 7px 0'>" + links + "<br>" + below + "</p>";
}

}  // namespace

StartPage::StartPage(const LatestTask& loading)
    : loading_(loading),
      recent_(makeLinkLabel()),
      name_(makeHeading({})),
      stage_(makeLabel({}, Tone::Dim)),
      bar_(new QProgressBar) {
  addWidget(makeWelcome());
  auto* cancel = new QPushButton("Cancel");
  bar_->setRange(0, kBarSteps);
  bar_->setTextVisible(false);
  addWidget(centered(makeColumn({name_, bar_, stage_, buttonRow({cancel})})));
  polling_.setInterval(40);
  connect(&polling_, &QTimer::timeout, this, &StartPage::poll);
  connect(cancel, &QPushButton::clicked, this, &StartPage::cancelWanted);
}

QWidget* StartPage::makeWelcome() {
  QLabel* title = makeLabel("Warpline");
  title->setFont(uiFont(15, QFont::DemiBold));
  auto* open = new QPushButton(iconOf(Icon::Open), " Open a trace…");
  auto* record = new QPushButton(iconOf(Icon::Record), " Record a program…");
  connect(open, &QPushButton::clicked, this, &StartPage::openWanted);
  connect(record, &QPushButton::clicked, this, &StartPage::recordWanted);
  recent_->setObjectName("recent");
  recent_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  setTone(recent_, Tone::Dim);
  connect(
      recent_, &QLabel::linkActivated, this,
      [this](const QString& position) { Q_EMIT fileWanted(recentFiles_.value(position.toInt())); },
      Qt::QueuedConnection);
  auto* lists = new QWidget;
  auto* line = new QHBoxLayout(lists);
  line->setContentsMargins(0, 6, 0, 0);
  line->setSpacing(28);
  line->addLayout(makeColumn({makeHeading("Recent traces"), recent_}), 3);
  line->addLayout(makeColumn({makeHeading("Samples"), makeSampleList()}), 2);
  return centered(makeColumn({title,
                              makeParagraph("Find out what limits a CUDA program, and what a fix would gain. Open a "
                                            "trace from Nsight Systems, nvprof, PyTorch or JAX, or drop it here.",
                                            Tone::Dim),
                              buttonRow({open, record}), makeDivider(), makeHeading("To produce a trace"),
                              makeRecipes(), makeDivider(), lists}));
}

QLabel* StartPage::makeSampleList() {
  const QDir folder(fromPath(samplesFolder()));
  const auto pathOf = [folder](const QString& name) { return folder.filePath(name + ".sqlite"); };
  QString markup;
  for (const QFileInfo& file : folder.entryInfoList({"*.sqlite"}, QDir::Files, QDir::Name)) {
    const QString name = file.completeBaseName();
    if (name.endsWith("_fixed") && QFileInfo::exists(pathOf(name.chopped(6)))) continue;
    QString links = linkMarkup(name, name);
    if (QFileInfo::exists(pathOf(name + "_fixed")))
      links += " · " + linkMarkup(name + "_fixed", "after the fix") + " · " +
               linkMarkup(name + "/" + name + "_fixed", "compare");
    markup += entryMarkup(links, folder.exists(name + ".py") ? "A PyTorch program" : "A CUDA C++ program");
  }
  QLabel* list = makeLinkLabel(markup.isEmpty() ? "None is installed." : markup);
  list->setObjectName("samples");
  setTone(list, Tone::Dim);
  connect(
      list, &QLabel::linkActivated, this,
      [this, pathOf](const QString& target) {
        const QStringList names = target.split('/');
        names.size() == 1 ? Q_EMIT fileWanted(pathOf(target))
                          : Q_EMIT comparisonWanted(pathOf(names[0]), pathOf(names[1]));
      },
      Qt::QueuedConnection);
  return list;
}

void StartPage::showWelcome(const Preferences& preferences) {
  recentFiles_ = preferences.recentFiles();
  QString markup;
  for (qsizetype i = 0; i < recentFiles_.size(); ++i) {
    const QFileInfo file(QDir::cleanPath(recentFiles_[i]));
    const QString figures =
        file.exists() || isOnHost(recentFiles_[i]) ? preferences.keyFigures(recentFiles_[i]) : "It is no longer there.";
    markup += entryMarkup(linkMarkup(QString::number(i), file.fileName()) + " &nbsp; <small>" +
                              fontMetrics().elidedText(file.path(), Qt::ElideMiddle, kColumnWidth / 3).toHtmlEscaped() +
                              "</small>",
                          figures.toHtmlEscaped());
  }
  recent_->setText(markup.isEmpty() ? "None yet. Try a sample, or press F1 for the tutorial." : markup);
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
