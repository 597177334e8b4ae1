#pragma once

#include <QTextBrowser>
#include <QUrl>

#include <vector>

namespace warpline {

/// Shows the manual's Markdown in the window's theme, and follows its links, also those to headings.
class ManualView final : public QTextBrowser {
  Q_OBJECT

 public:
  ManualView();

  /// A local file, with the anchor of a heading as its fragment if need be.
  void openPage(const QUrl& url);
  void goBack();
  /// From the last match on, and round to the top.
  void findNext(const QString& text);

 Q_SIGNALS:
  void pageShown(const QUrl& page);

 protected:
  QVariant loadResource(int type, const QUrl& name) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  struct Place {
    QUrl page;
    int scroll = 0;
  };

  void load(const QUrl& page);
  void styleText();
  void fitPictures();

  QUrl page_;
  std::vector<Place> history_;
};

}  // namespace warpline
