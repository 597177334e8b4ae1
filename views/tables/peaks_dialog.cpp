#include "views/tables/peaks_dialog.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QSpinBox>

#include "timeline/analysis/operators/breakdown.h"
#include "views/common/qt_text.h"

namespace warpline {

void askForPeaks(Session& session, QWidget* parent) {
  auto* dialog = new QDialog(parent);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle("The GPU's peaks");
  auto* form = new QFormLayout(dialog);
  const auto addPeak = [&](std::string_view option, const QString& label, const QString& unit) {
    auto* box = new QSpinBox;
    box->setRange(0, 1'000'000);
    box->setSuffix(unit);
    box->setSpecialValueText("As Warpline knows it");
    box->setValue(toQt(session.request().option(option)).toInt());
    form->addRow(label, box);
    QObject::connect(dialog, &QDialog::accepted, &session, [&session, option, box] {
      session.setOption(option, box->value() == 0 ? "" : std::to_string(box->value()));
    });
  };
  addPeak(kPeakTeraflopsOption, "FP16 and BF16, dense", " TFLOP/s");
  addPeak(kPeakBandwidthOption, "Memory", " GB/s");
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
  form->addRow(buttons);
  QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, &QDialog::accept);
  QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
  dialog->open();
}

}  // namespace warpline
