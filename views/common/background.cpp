#include "views/common/background.h"

#include <QCoreApplication>

#include <exception>
#include <utility>

#include "timeline/platform/process.h"

namespace warpline {

void Background::ended() {
  if (--running_ == 0) Q_EMIT idle();
}

void Background::reportFailure(const std::function<void(const QString&)>& showInView) {
  try {
    throw;
  } catch (const DamagedCache&) {
    Q_EMIT cacheDamaged();
  } catch (const std::bad_alloc&) {
    Q_EMIT failed("There is not enough memory.");
  } catch (const std::runtime_error& error) {
    Q_EMIT failed(QString::fromUtf8(error.what()));
  } catch (const std::exception& error) {
    const QString message = QString::fromStdString(describeFault(error));
    if (showInView) return showInView(message);
    Q_EMIT failed(message);
  }
}

LatestTask::LatestTask(Background& background, Urgency urgency) : background_(background), urgency_(urgency) {}

LatestTask::~LatestTask() {
  cancel();
  {
    const std::scoped_lock lock(mutex_);
    isClosing_ = true;
  }
  wanted_.notify_one();
  if (worker_.joinable()) worker_.join();
}

void LatestTask::cancel() {
  if (!job_) return;
  std::exchange(job_, nullptr)->cancel();
  background_.ended();
}

void LatestTask::run(std::function<Delivery(Job&)> work) {
  background_.began();
  cancel();
  job_ = std::make_shared<Job>();
  if (!worker_.joinable()) worker_ = std::thread(&LatestTask::serve, this);
  const std::scoped_lock lock(mutex_);
  waiting_ = {job_, std::move(work)};
  wanted_.notify_one();
}

void LatestTask::serve() {
  lowerThreadPriority(urgency_);
  for (;;) {
    std::unique_lock lock(mutex_);
    wanted_.wait(lock, [this] { return isClosing_ || waiting_.job; });
    if (isClosing_) return;
    Request request = std::exchange(waiting_, {});
    lock.unlock();
    try {
      request.job->throwIfCanceled();
      request.deliver = request.work(*request.job);
    } catch (...) {
      request.deliver = [failure = std::current_exception()] { std::rethrow_exception(failure); };
    }
    request.work = nullptr;
    lock.lock();
    std::swap(finished_, request);
    QCoreApplication::postEvent(this, new QEvent(QEvent::User));
    // A result that was never taken may be large, so it is freed outside the lock.
    lock.unlock();
  }
}

void LatestTask::customEvent(QEvent* /*event*/) {
  std::unique_lock lock(mutex_);
  const Request request = std::exchange(finished_, {});
  lock.unlock();
  if (!request.job || request.job != job_) return;
  job_.reset();
  try {
    request.deliver();
  } catch (const std::exception&) {
    background_.reportFailure(showFault_);
  }
  background_.ended();
}

}  // namespace warpline
