#pragma once

#include <QObject>

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "timeline/base/job.h"
#include "timeline/platform/process.h"

namespace warpline {

/// Counts the work that is under way off the window's thread, and hears of its failures.
class Background final : public QObject {
  Q_OBJECT

 public:
  [[nodiscard]] bool isIdle() const { return running_ == 0; }
  void began() { ++running_; }
  void ended();
  /// Call while handling an exception. A view that can show the message in its own place gives `showInView`.
  void reportFailure(const std::function<void(const QString&)>& showInView = {});

 Q_SIGNALS:
  void idle();
  void failed(const QString& message);
  void cacheDamaged();

 private:
  int running_ = 0;
};

/// Runs one kind of work on a thread of its own. The newest request wins: it cancels the one before, whose result is
/// never delivered. Work must hold what it reads, since the window moves on meanwhile.
class LatestTask final : public QObject {
 public:
  explicit LatestTask(Background& background, Urgency urgency = Urgency::Usual);
  /// Cancels, and waits.
  ~LatestTask() override;

  /// Calls `work(Job&)` on the worker, and then `deliver(result)` on the window's thread.
  template <typename Work, typename Deliver>
  void start(Work work, Deliver deliver) {
    ++starts_;
    run([work = std::move(work), deliver = std::move(deliver)](Job& job) -> std::function<void()> {
      return [result = std::make_shared<decltype(work(job))>(work(job)), deliver] { deliver(std::move(*result)); };
    });
  }
  void cancel();
  /// From now on, a fault of the program in this work is shown by the view that it is for, and not in a dialog.
  void showFaultsWith(std::function<void(const QString&)> show) { showFault_ = std::move(show); }
  /// The request that has not been delivered yet, if any.
  [[nodiscard]] const Job* job() const { return job_.get(); }
  /// How many requests there have been.
  [[nodiscard]] std::uint64_t starts() const { return starts_; }

 private:
  using Delivery = std::function<void()>;
  struct Request {
    std::shared_ptr<Job> job;
    std::function<Delivery(Job&)> work;
    Delivery deliver;
  };

  void run(std::function<Delivery(Job&)> work);
  void serve();
  void customEvent(QEvent* event) override;

  Background& background_;
  Urgency urgency_;
  std::function<void(const QString&)> showFault_;
  std::shared_ptr<Job> job_;
  std::uint64_t starts_ = 0;
  /// All that passes between the threads does so under this, which unlike Qt's locks ThreadSanitizer can see.
  std::mutex mutex_;
  std::condition_variable wanted_;
  Request waiting_;
  Request finished_;
  bool isClosing_ = false;
  std::thread worker_;
};

}  // namespace warpline
