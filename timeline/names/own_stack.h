#pragma once

#include <cstddef>
#include <functional>

namespace warpline {

/// Runs `work`, which must not throw, on a thread whose stack has at least `bytes`, and waits for it. False if the
/// system gives no such thread. It lies here because the injected recorder links nothing of `platform/`.
[[nodiscard]] bool runOnOwnStack(std::size_t bytes, std::function<void()> work);

}  // namespace warpline
