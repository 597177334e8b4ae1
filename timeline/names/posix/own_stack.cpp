#include "timeline/names/own_stack.h"

#include <pthread.h>

#include <csignal>

namespace warpline {

bool runOnOwnStack(std::size_t bytes, std::function<void()> work) {
  const auto run = [](void* given) -> void* {
    (*static_cast<std::function<void()>*>(given))();
    return nullptr;
  };
  pthread_attr_t attributes;
  if (pthread_attr_init(&attributes) != 0) return false;
  // The thread inherits this mask, so that it takes no signal that is meant for a recorded program.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread{};
  const bool hasStarted =
      pthread_attr_setstacksize(&attributes, bytes) == 0 && pthread_create(&thread, &attributes, run, &work) == 0;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  pthread_attr_destroy(&attributes);
  if (hasStarted) pthread_join(thread, nullptr);
  return hasStarted;
}

}  // namespace warpline
