#pragma once

#include <QSettings>
#include <QVariantMap>
#include <QWidget>

#include <initializer_list>

class QAbstractButton;
class QHBoxLayout;

namespace warpline {

/// A part of the event panel under a heading that folds it. The panel finds its sections by their type, and keeps in
/// the settings which of them the user has opened or closed.
class FoldSection : public QWidget {
  Q_OBJECT

 public:
  /// Settings know the section by `key`, and its heading has the object name "fold-KEY". `help` defines what it shows.
  FoldSection(const QString& key, const QString& title, const QString& help,
              std::initializer_list<QWidget*> widgets = {});

  /// Below those that it has.
  void add(std::initializer_list<QWidget*> widgets);
  /// On the right of the heading, where it stays in sight while the section is folded.
  void addToHeading(QWidget* widget);
  void setTitle(const QString& title);
  /// For a section that the user may want open for one kind of event and closed for another.
  void setKey(const QString& key, bool startsOpen);
  [[nodiscard]] bool isOpen() const { return choices_.value(key_, startsOpen_).toBool(); }

  void save(QSettings& settings) const;
  void restore(const QSettings& settings);

 private:
  void showState();

  QAbstractButton* heading_;
  QHBoxLayout* line_;
  QWidget* body_;
  QString key_;
  bool startsOpen_ = true;
  /// Whether it is open, for each key under which the user has said so.
  QVariantMap choices_;
  /// The keys among those that were chosen in this window.
  QStringList changed_;
};

}  // namespace warpline
