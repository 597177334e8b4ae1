#include "importers/common/ordered_workers.h"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace warpline {
namespace {

class WorkerPool {
 public:
  explicit WorkerPool(const OrderedSteps& steps) : steps_(steps) {}

  void run(std::size_t worker) {
    try {
      while (runPiece(worker)) {
      }
    } catch (...) {
      const std::scoped_lock lock(turnMutex_);
      if (!failure_) failure_ = std::current_exception();
      turnChanged_.notify_all();
    }
  }

  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  bool runPiece(std::size_t worker) {
    std::unique_lock taking(takeMutex_);
    // If taking throws, the input is left as exhausted.
    if (std::exchange(isExhausted_, true) || !steps_.take(worker)) return false;
    isExhausted_ = false;
    const std::size_t piece = taken_++;
    taking.unlock();

    steps_.work(worker);

    std::unique_lock turn(turnMutex_);
    turnChanged_.wait(turn, [&] { return committed_ == piece || failure_; });
    if (failure_) return false;
    steps_.commit(worker);
    ++committed_;
    turnChanged_.notify_all();
    return true;
  }

  const OrderedSteps& steps_;
  std::mutex takeMutex_;
  bool isExhausted_ = false;
  std::size_t taken_ = 0;
  std::mutex turnMutex_;
  std::condition_variable turnChanged_;
  std::size_t committed_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

void runOrdered(std::size_t workers, const OrderedSteps& steps) {
  WorkerPool pool(steps);
  {
    std::vector<std::jthread> threads;
    for (std::size_t worker = 1; worker < workers; ++worker)
      threads.emplace_back([&pool, worker] { pool.run(worker); });
    pool.run(0);
  }
  pool.rethrow();
}

std::size_t workerCount() {
  constexpr std::size_t kMostWorkers = 4;
  return std::clamp<std::size_t>(std::thread::hardware_concurrency(), 2, kMostWorkers);
}

}  // namespace warpline
