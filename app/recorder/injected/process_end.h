#pragma once

namespace warpline::injected {

/// Has `save` called before the process ends or replaces itself without running its atexit handlers: through _exit(),
/// _Exit(), quick_exit() or any exec function. Python's forked workers end that way.
///
/// The driver loads the recorder late, so it cannot take the place of these functions by defining them, and preloading
/// it would stop programs that are built with a sanitizer. Instead, the C library's _exit() and execve(), through which
/// all the others go, are made to jump here. Both only make a system call, so their own code is not needed again.
///
/// `save` may run in a signal handler, or in a child that shares the memory of its parent. False if the system does not
/// let the process change its own code.
[[nodiscard]] bool callBeforeProcessEnds(void (*save)());

}  // namespace warpline::injected
