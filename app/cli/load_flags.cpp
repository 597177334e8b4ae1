#include "app/cli/load_flags.h"

namespace warpline {

LoadFlags::LoadFlags(Options& options) {
  options.text("--load-from", "NS", from_,
               "Load only events that reach past this time, with their launch calls and ranges");
  options.text("--load-to", "NS", to_, "Load only events that start before this time");
  options.text("--load-process", "PID", process_, "Load only this process");
  options.flag("--load-gpu-threads-only", gpuThreadsOnly_, "Load only the threads that launch GPU work");
  options.flag("--use-nsys", usesNsys_,
               "Have nsys convert Nsight Systems reports, for the records that only an export holds");
}

LoadOptions LoadFlags::value() const {
  LoadOptions load = LoadOptions::parse(from_.value_or(""), to_.value_or(""), process_.value_or(""), gpuThreadsOnly_);
  load.usesNsys = usesNsys_;
  return load;
}

std::vector<std::string> LoadFlags::forWindow(const std::vector<std::string>& files) const {
  std::vector<std::string> arguments;
  if (!value().isWhole())
    arguments = {"--load-from",    from_.value_or(""), "--load-to",
                 to_.value_or(""), "--load-process",   process_.value_or("")};
  if (gpuThreadsOnly_) arguments.emplace_back("--load-gpu-threads-only");
  if (usesNsys_) arguments.emplace_back("--use-nsys");
  arguments.emplace_back("--");
  arguments.insert(arguments.end(), files.begin(), files.end());
  return arguments;
}

}  // namespace warpline
