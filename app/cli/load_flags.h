#pragma once

#include "app/cli/command.h"
#include "timeline/store/load_options.h"

namespace warpline {

/// `--load-from` and its like, which everything that opens a trace takes.
class LoadFlags {
 public:
  explicit LoadFlags(Options& options);

  /// Throws an InputError.
  [[nodiscard]] LoadOptions value() const;
  /// The same flags for warpline-gui, followed by the files.
  [[nodiscard]] std::vector<std::string> forWindow(const std::vector<std::string>& files) const;

 private:
  std::optional<std::string> from_;
  std::optional<std::string> to_;
  std::optional<std::string> process_;
  bool gpuThreadsOnly_ = false;
  bool usesNsys_ = false;
};

}  // namespace warpline
