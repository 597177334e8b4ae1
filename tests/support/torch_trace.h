#pragma once

#include <fstream>

#include "tests/support/command.h"
#include "tests/support/files.h"

namespace warpline::test {

/// Writes a PyTorch trace of one thread and one H100. Times are microseconds.
class TorchTrace {
 public:
  void host(const std::string& category, const std::string& name, int start, int length,
            const Json& arguments = Json::object()) {
    events_.push_back({{"ph", "X"},
                       {"cat", category},
                       {"name", name},
                       {"pid", 1},
                       {"tid", 1},
                       {"ts", start},
                       {"dur", length},
                       {"args", arguments}});
  }

  /// It is launched at `called`, and starts 5 µs later unless the stream is busy.
  void kernel(const std::string& name, int called, int length, Json arguments = Json::object()) {
    host("cuda_runtime", "cudaLaunchKernel", called, 2, {{"correlation", ++correlation_}});
    addKernel(name, called, length, std::move(arguments));
  }

  /// Launches a graph of kernels of 10 µs each. `arguments` are those of its first kernels.
  void graph(int called, const std::vector<std::string>& names, std::vector<Json> arguments = {}) {
    host("cuda_runtime", "cudaGraphLaunch", called, 2, {{"correlation", ++correlation_}});
    arguments.resize(names.size(), Json::object());
    for (std::size_t i = 0; i < names.size(); ++i) addKernel(names[i], called, 10, arguments[i]);
  }

  void product(int at, int columns, int length, const std::string& kernelName = "nvjet_tst") {
    host("cpu_op", "aten::mm", at, 9,
         {{"Input Dims", {{4096, 4096}, {4096, columns}}}, {"Input type", {"c10::BFloat16", "c10::BFloat16"}}});
    kernel(kernelName, at + 1, length);
  }

  void memory(int at, int address, int bytes) {
    allocated_ += bytes;
    events_.push_back({{"ph", "i"},
                       {"cat", "cpu_instant_event"},
                       {"name", "[memory]"},
                       {"pid", 1},
                       {"tid", 1},
                       {"ts", at},
                       {"args",
                        {{"Device Type", 1},
                         {"Device Id", 0},
                         {"Addr", 140'254'723'964'928 + address},
                         {"Bytes", bytes},
                         {"Total Allocated", allocated_},
                         {"Total Reserved", 1 << 20}}}});
  }

  [[nodiscard]] std::string save(const std::string& name, const std::string& gpu = "NVIDIA H100 80GB HBM3") const {
    const Path path = newPath(name);
    std::ofstream(path) << Json{
        {"deviceProperties",
         Json::array({{{"id", 0}, {"name", gpu}, {"computeMajor", 9}, {"computeMinor", 0}, {"numSms", 132}}})},
        {"traceEvents", events_}};
    return path.string();
  }

 private:
  void addKernel(const std::string& name, int called, int length, Json arguments) {
    arguments.update({{"correlation", correlation_}, {"device", 0}, {"stream", 7}, {"block", {128, 1, 1}}});
    arguments.emplace("grid", Json{1320, 1, 1});
    const int start = std::max(called + 5, busyUntil_ + 1);
    busyUntil_ = start + length;
    events_.push_back({{"ph", "X"},
                       {"cat", "kernel"},
                       {"name", name},
                       {"pid", 0},
                       {"tid", 7},
                       {"ts", start},
                       {"dur", length},
                       {"args", arguments}});
  }

  Json events_ = Json::array();
  int correlation_ = 0;
  int busyUntil_ = 0;
  int allocated_ = 1000;
};

}  // namespace warpline::test
