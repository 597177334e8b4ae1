#include "timeline/names/own_stack.h"

#include <process.h>

#include <cstdint>
#include <future>
#include <utility>

namespace warpline {

bool runOnOwnStack(std::size_t bytes, std::function<void()> work) {
  using Task = std::packaged_task<void()>;
  Task task(std::move(work));
  const std::future<void> done = task.get_future();
  // The thread takes the task over, since this function may return while the task is still signaling its end.
  const auto run = [](void* given) {
    Task own = std::move(*static_cast<Task*>(given));
    own();
  };
  if (_beginthread(run, static_cast<unsigned>(bytes), &task) == static_cast<std::uintptr_t>(-1)) return false;
  done.wait();
  return true;
}

}  // namespace warpline
