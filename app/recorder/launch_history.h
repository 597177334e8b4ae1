#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "app/recorder/spool_format.h"

namespace warpline {

/// Gives a launch whose stack was not taken that of the launches that are like it. Two launches are alike if their
/// threads had launched the same kernels in the same order up to them. Where launches that are alike had different
/// stacks, it gives none.
class LaunchHistory {
 public:
  /// Call this for all kernels first. `name` is any number that stands for the kernel's name.
  void noteKernel(std::uint32_t correlation, std::uint32_t name);

  /// Go through all calls with the first of these, and then again with the second, each thread's in their order.
  void learn(const spool::Call& call, std::optional<spool::Stacks> taken);
  [[nodiscard]] std::optional<spool::Stacks> recall(const spool::Call& call);

 private:
  /// The longest history that has been seen decides. A short one recovers soon after anything unusual, and a long one
  /// tells apart the equal layers of a model.
  static constexpr std::array<std::size_t, 3> kLengths{512, 64, 8};
  using Hashes = std::array<std::uint64_t, kLengths.size()>;

  struct Thread {
    /// The last names, in a ring.
    std::array<std::uint32_t, kLengths[0]> names{};
    std::size_t count = 0;
    Hashes hashes{};
  };

  /// Adds the call to its thread's history. There is none for a call that launches no kernel.
  [[nodiscard]] std::optional<Hashes> advance(std::map<std::uint32_t, Thread>& threads, const spool::Call& call) const;

  /// By correlation id: one more than the name, or 0.
  std::vector<std::uint32_t> kernels_;
  std::map<std::uint32_t, Thread> learning_;
  std::map<std::uint32_t, Thread> recalling_;
  /// By the hash of a history, for each length. It is empty where the stacks differed.
  std::array<std::unordered_map<std::uint64_t, std::optional<spool::Stacks>>, kLengths.size()> stacks_;
};

}  // namespace warpline
