#include "views/panel/event_panel.h"

#include <QVBoxLayout>

#include <utility>

#include "timeline/analysis/operators/operator_facts.h"
#include "timeline/analysis/ranks/collective_stats.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "timeline/table/event_field.h"
#include "timeline/table/launch_fit.h"
#include "views/common/qt_text.h"
#include "views/panel/duration_section.h"
#include "views/panel/gap_section.h"
#include "views/panel/path_section.h"
#include "views/panel/several_section.h"
#include "views/rows/line_text.h"
#include "views/session/navigation.h"

namespace warpline {
namespace {

/// Lets a long name wrap after its punctuation, since it has few spaces.
QString breakable(std::string_view text, std::size_t limit) {
  constexpr int kLongestRun = 30;
  QString result;
  int run = 0;
  for (const QChar c : toQt(oneLine(text, limit))) {
    result += c;
    run = c == ' ' ? 0 : run + 1;
    if (run < (QStringView(u"<>(,_:/").contains(c) ? kLongestRun / 3 : kLongestRun) || c.isHighSurrogate()) continue;
    result += QChar(0x200B);
    run = 0;
  }
  return result;
}

/// Which links of a long chain wait behind "N more": all Python frames but the innermost, and then the middle.
std::vector<bool> foldChain(const TraceSet& traces, const std::vector<EventRef>& chain) {
  constexpr std::size_t kShort = 6;
  constexpr std::size_t kOutermost = 2;
  constexpr std::size_t kInnermost = 3;
  std::vector<bool> isFolded(chain.size());
  if (chain.size() <= kShort) return isFolded;
  std::vector<std::size_t> kept;
  bool hasFrame = false;
  for (std::size_t i = chain.size(); i-- > 0;) {
    isFolded[i] = traces.kindOf(chain[i]) == EventKind::PythonFrame && std::exchange(hasFrame, true);
    if (!isFolded[i]) kept.push_back(i);
  }
  for (std::size_t i = kInnermost; kept.size() > kShort && i + kOutermost < kept.size(); ++i) isFolded[kept[i]] = true;
  return isFolded;
}

QPixmap swatchOf(QRgb color, double ratio) {
  constexpr int kSize = 14;
  QPixmap pixmap(QSize(kSize, kSize) * ratio);
  pixmap.setDevicePixelRatio(ratio);
  pixmap.fill(Qt::transparent);
  QPainter painter(&pixmap);
  drawRounded(painter, {0, 0, kSize, kSize}, color, 3.5);
  return pixmap;
}

QString explainMissingOccupancy(const Gpu& gpu, bool hasNeeds, bool hasLimits) {
  if (gpu.isForeign != 0) return "Occupancy is unknown: this is not an NVIDIA GPU.";
  if (!hasNeeds)
    return "Occupancy is unknown: the file does not give this launch's block size, registers and shared memory.";
  const QString cause =
      gpu.major == 0 ? "The file does not say which GPU this is."
                     : "Warpline does not know compute capability " + toQt(toString({gpu.major, gpu.minor})) + ".";
  return cause + (hasLimits ? " Occupancy assumes:" : " Choose one to see the occupancy:");
}

}  // namespace

EventPanel::EventPanel(Session& session)
    : session_(session),
      content_(new QWidget),
      hint_(makeParagraph("Click an event, or a gap on a GPU's idle row, to see its details.", Tone::Dim)),
      swatch_(new QLabel),
      title_(new ElidedLabel),
      menuButton_(new QToolButton),
      place_(new ElidedLabel(Tone::Dim)),
      modelFacts_(new FactGrid("model-facts")),
      keyFacts_(new FactGrid("key-facts")),
      chain_(makeLinkLabel()),
      gpuNote_(makeParagraph({}, Tone::Dim)),
      gpuChooser_(new GpuChooser),
      occupancy_(new OccupancyView(model_)),
      otherFacts_(new FactGrid("other-facts")),
      fullName_(makeParagraph({}, Tone::Dim)),
      verdict_(new VerdictSection(session)),
      source_(new SourceSection(session)),
      hotLines_(new HotLinesSection(session, *source_)),
      counters_(new CounterSection),
      modelSection_(new FoldSection("operator", "In the model", "What the framework was doing when it launched this.",
                                    {modelFacts_})),
      occupancySection_(
          new FoldSection("occupancy", "Theoretical occupancy", kOccupancyHelp, {gpuNote_, gpuChooser_, occupancy_})),
      moreSection_(new FoldSection("more", "More details", "All else that the trace knows of this event.",
                                   {otherFacts_, fullName_})),
      findingModelFacts_(session.background()) {
  setObjectName("event-panel");
  setAccessibleName("Selected event");
  setFrameShape(QFrame::NoFrame);
  setWidgetResizable(true);
  setMinimumWidth(320);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
  title_->setObjectName("title");
  place_->setObjectName("place");
  title_->setFont(uiFont(2, QFont::DemiBold));
  chain_->setObjectName("chain");
  chain_->setWordWrap(true);
  chain_->setMinimumWidth(1);
  gpuNote_->setObjectName("gpu-note");
  fullName_->setObjectName("full-name");
  fullName_->setFont(uiFont(-1));
  fullName_->setTextInteractionFlags(
      Qt::NoTextInteraction);  // Its break marks must not be copied; the menu copies it clean.
  menuButton_->setObjectName("event-menu");
  menuButton_->setText("Copy ▾");
  menuButton_->setMenu(new QMenu(this));
  menuButton_->setPopupMode(QToolButton::InstantPopup);

  auto* heading = new QHBoxLayout;
  heading->setSpacing(8);
  heading->addWidget(swatch_);
  heading->addWidget(title_, 1);
  heading->addWidget(menuButton_);
  auto* column = new QVBoxLayout(content_);
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addLayout(heading);
  occupancySection_->addToHeading(occupancy_->figure());
  auto* details = new FoldSection("details", "Details", "The event as it was recorded.",
                                  {keyFacts_, chain_, new PathSection(session)});
  for (QWidget* widget :
       std::initializer_list<QWidget*>{place_, verdict_, hotLines_, modelSection_, details, source_, counters_,
                                       occupancySection_, new DurationSection(session), moreSection_}) {
    column->addWidget(widget);
  }
  auto* page = new QWidget;
  auto* outer = new QVBoxLayout(page);
  outer->setContentsMargins(12, 2, 4, 12);
  outer->addWidget(hint_);
  outer->addWidget(new GapSection(session));
  outer->addWidget(new SeveralSection(session));
  outer->addWidget(content_);
  outer->addStretch();
  setWidget(page);

  for (FactGrid* grid : {modelFacts_, keyFacts_, otherFacts_}) {
    connect(grid, &FactGrid::followed, this, [this](EventRef event) { goToEvent(session_, event, Zoom::Keep); });
  }
  connect(
      chain_, &QLabel::linkActivated, this,
      [this](const QString& target) {
        showsWholeChain_ = target == "all";
        if (showsWholeChain_) return refresh();
        if (target.toUInt() < chainEvents_.size()) goToEvent(session_, chainEvents_[target.toUInt()], Zoom::IfTiny);
      },
      Qt::QueuedConnection);
  connect(&session, &Session::requestChanged, this, &EventPanel::showModelFacts);
  connect(gpuChooser_, &QComboBox::activated, this, [this] { session_.assumeGpu(gpuChooser_->chosen().capability); });
  connect(&session, &Session::tracesChanged, this, [this] { ensureVisible(0, 0); });
  connect(&session, &Session::selectionChanged, this, &EventPanel::refresh);
  connect(&session, &Session::colorsChanged, this, &EventPanel::refresh);
  refresh();
}

void EventPanel::saveFolds(QSettings& settings) const {
  for (const FoldSection* section : findChildren<FoldSection*>()) section->save(settings);
}

void EventPanel::restoreFolds(const QSettings& settings) {
  for (FoldSection* section : findChildren<FoldSection*>()) section->restore(settings);
}

void EventPanel::refresh() {
  const std::optional<Selection>& selection = session_.selection();
  hint_->setVisible(!selection && !session_.gap());
  content_->setVisible(selection.has_value());
  showModelFacts();
  if (!selection) return hotLines_->showKernel(std::nullopt);
  const EventRef event = selection->event;
  const bool isKernel = hasLaunch(session_.traces().kindOf(event));
  std::vector<Fact> keyFacts;
  std::vector<Fact> otherFacts;
  // A kernel's occupancy should be in sight without scrolling, so its lesser facts go below that.
  for (Fact& fact : factsOf(session_.request(), event))
    (fact.isKey || !isKernel ? keyFacts : otherFacts).push_back(std::move(fact));
  keyFacts_->setFacts(std::move(keyFacts));
  otherFacts_->setFacts(std::move(otherFacts));
  showTitle(event);
  showChain(event);
  showOccupancy(event);
  const std::optional<JudgedKernel> judged =
      session_.traces().isPreview() ? std::nullopt : judgedKernelOf(session_.request(), event);
  verdict_->showKernel(judged);
  hotLines_->showKernel(judged);
  counters_->showKernel(judged);
}

void EventPanel::showTitle(EventRef event) {
  constexpr std::size_t kLongestShown = 1500;
  constexpr std::size_t kFitsTitle = 28;
  const Trace& trace = session_.traces()[event.trace];
  const Event stored = trace.event(event.event);
  const EventKind kind = trace.kindOf(stored.name);
  swatch_->setPixmap(swatchOf(session_.colors().ofEvent(event), devicePixelRatioF()));
  title_->setFullText(toQt(labelOf(trace, stored)));
  const RowId row = trace.rowOf(event.event);
  const RowId context = trace.ancestor(row, RowKind::Context);
  const std::string run = session_.traces().size() > 1 ? runTitleOf(session_.traces(), event.trace) + " · " : "";
  place_->setFullText(toQt(run + std::string(titleOf(kind)) +
                           (isGpuWork(kind) ? " in " + trace.title(context) + " › " + trace.title(row) : "")));
  const std::string_view fullName = trace.fullName(stored.name);
  fullName_->setText(breakable(fullName, kLongestShown));
  const bool addsSomething =
      !isTransfer(kind) && (fullName != trace.shortName(stored.name) || fullName.size() > kFitsTitle);
  fullName_->setVisible(addsSomething);
  moreSection_->setVisible(addsSomething || !otherFacts_->facts().empty());
}

void EventPanel::showModelFacts() {
  modelSection_->hide();
  if (!session_.selection() || session_.traces().isPreview()) return findingModelFacts_.cancel();
  findingModelFacts_.start(
      [request = session_.request(), event = session_.selection()->event](const Job& job) {
        std::vector<Fact> facts = collectiveFactsOf(request, event, job);
        std::ranges::move(modelFactsOf(request, event, job), std::back_inserter(facts));
        return facts;
      },
      [this](std::vector<Fact> facts) {
        modelSection_->setVisible(!facts.empty());
        modelFacts_->setFacts(std::move(facts));
      });
}

void EventPanel::showChain(EventRef event) {
  constexpr std::size_t kLongestLink = 70;
  const TraceSet& traces = session_.traces();
  chainEvents_ = chainOf(session_, event);
  chain_->setVisible(!chainEvents_.empty());
  const std::vector<bool> isFolded =
      showsWholeChain_ ? std::vector<bool>(chainEvents_.size()) : foldChain(traces, chainEvents_);
  QStringList links;
  for (std::size_t i = 0, run = 0; i < chainEvents_.size(); ++i) {
    run = isFolded[i] ? run + 1 : 0;
    if (run > 1) links.removeLast();
    links << (run > 0 ? linkMarkup("all", QString("%1\u00A0more").arg(run))
                      : linkMarkup(QString::number(i),
                                   breakable(traces.shortName(traces.nameOf(chainEvents_[i])), kLongestLink)));
  }
  const QString lead = traces[event.trace].callOf(event.event) != EventId::None ? "Launched in" : "Within";
  chain_->setText(
      QString("<font color=%1>%2&nbsp; %3</font>")
          .arg(QColor(currentTheme().dimText).name(), lead, links.join(showsWholeChain_ ? "<br>› " : " › ")));
}

void EventPanel::showOccupancy(EventRef event) {
  const Trace& trace = session_.traces()[event.trace];
  const bool isKernel = hasLaunch(trace.kindOf(event.event));
  const std::optional<OccupancyInputs> inputs = occupancyInputsOf(session_.request(), event);
  const Gpu gpu = isKernel ? trace.gpus()[indexOf(trace.launchOf(trace.event(event.event)).gpu)] : Gpu();
  const bool isDescribed = limitsOf(gpu, std::nullopt).has_value();
  occupancySection_->setVisible(isKernel);
  const bool isOfLibrary = inputs && isDescribed && trace.traitsOf(trace.nameOf(event.event)).isLibraryKernel;
  // A library has chosen its kernel's occupancy, so that is folded at first.
  occupancySection_->setKey(isOfLibrary ? "library-occupancy" : "occupancy", !isOfLibrary);
  for (QWidget* widget : std::initializer_list<QWidget*>{occupancy_, occupancy_->figure()})
    widget->setVisible(inputs && inputs->gpu);
  gpuNote_->setVisible(isKernel && (!inputs || !isDescribed));
  gpuNote_->setText(explainMissingOccupancy(gpu, inputs.has_value(), inputs && inputs->gpu));
  gpuChooser_->setVisible(inputs && !isDescribed && gpu.isForeign == 0);
  gpuChooser_->showCapability(session_.request().assumedGpu);
  if (inputs) model_.load(*inputs);
}

}  // namespace warpline
