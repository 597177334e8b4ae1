#include "views/session/background.h"

#include <exception>
#include <utility>

#include "timeline/platform/process.h"

namespace warpline {

void Background::ended() {
  if (--running_ == 0) Q_EMIT idle();
}

void Background::reportFailure() {
  try {
    throw;
  } catch (const DamagedCache&) {
    Q_EMIT cacheDamaged();
  } catch (const std::bad_alloc&) {
    Q_EMIT failed("There is not enough memory.");
  } catch (const std::runtime_error& error) {
    Q_EMIT failed(QString::fromUtf8(error.what()));
  }
}

LatestTask::LatestTask(Background& background) : background_(background) { pool_.setMaxThreadCount(1); }

LatestTask::~LatestTask() {
  cancel();
  pool_.waitForDone();
}

void LatestTask::cancel() {
  if (!job_) return;
  std::exchange(job_, nullptr)->cancel();
  background_.ended();
}

void LatestTask::run(std::function<std::function<void()>(Job&)> work) {
  background_.began();
  cancel();
  job_ = std::make_shared<Job>();
  pool_.start([this, job = job_, work = std::move(work)] {
    lowerThreadPriority();
    std::function<void()> deliver;
    try {
      job->throwIfCancelled();
      deliver = work(*job);
    } catch (...) {
      deliver = [failure = std::current_exception()] { std::rethrow_exception(failure); };
    }
    QMetaObject::invokeMethod(
        this,
        [this, job, deliver] {
          if (job != job_) return;
          job_.reset();
          try {
            deliver();
          } catch (const std::exception&) {
            background_.reportFailure();
          }
          background_.ended();
        },
        Qt::QueuedConnection);
  });
}

}  // namespace warpline
