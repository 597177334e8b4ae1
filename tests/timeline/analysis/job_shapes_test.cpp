#include <fmt/format.h>

#include <fstream>

#include "tests/support/command.h"
#include "tests/support/files.h"

using namespace warpline;
using namespace warpline::test;

namespace {

/// Writes the PyTorch traces of a job's ranks, which share a clock. Times are microseconds.
class JobTraces {
 public:
  explicit JobTraces(std::vector<std::string> hosts)
      : hosts_(std::move(hosts)), events_(hosts_.size(), Json::array()) {}

  void compute(int rank, int start, int end) { kernel(rank, "nvjet_tst", start, end, Json::object()); }
  void communicate(int rank, int start, int end, const Json& arguments, const std::string& range = "") {
    if (!range.empty()) add(rank, "user_annotation", range, called_, called_ + 3, Json::object());
    kernel(rank, "ncclDevKernel_SendRecv(ncclDevKernelArgsStorage<4096ul>)", start, end, arguments);
  }

  /// As batch_isend_irecv() does, it describes each message in an operator before it launches their one kernel.
  void exchange(int rank, int start, int end, const std::vector<int>& receivers, const std::vector<int>& senders) {
    const auto describe = [&](const std::string& name, const std::string& key, int peer) {
      add(rank, "cpu_op", "record_param_comms", called_, called_ + 1,
          {{"Collective name", name}, {key, peer}, {"In msg nelems", 1000}, {"dtype", "Float"}});
      called_ += 1;
    };
    for (const int peer : receivers) describe("send", "Dst Rank", peer);
    for (const int peer : senders) describe("recv", "Src Rank", peer);
    communicate(rank, start, end, Json::object(), "nccl:coalesced");
  }

  /// Six times, each rank computes for its time, and then all meet for 100 µs.
  void meet(const std::vector<int>& times, const Json& arguments, const std::string& range = "", int from = 0) {
    called_ = from;
    const int longest = std::ranges::max(times);
    for (int at = from + 10; at < from + 6 * (longest + 120); at += longest + 120) {
      for (int rank = 0; rank < std::ssize(times); ++rank) {
        compute(rank, at, at + times[rank]);
        communicate(rank, at + times[rank] + 5, at + longest + 105, arguments, range);
      }
    }
  }

  /// Returns the folder, and begins new files.
  std::string save(const Path& folder = newPath().parent_path()) {
    std::filesystem::create_directories(folder);
    for (std::size_t rank = 0; rank < hosts_.size(); ++rank) {
      std::ofstream(folder / fmt::format("rank{}_trace.json", rank))
          << Json{{"host_name", hosts_[rank]},
                  {"baseTimeNanoseconds", 1'700'000'000'000'000'000},
                  {"distributedInfo", {{"rank", rank}, {"world_size", hosts_.size()}}},
                  {"traceEvents", std::exchange(events_[rank], Json::array())}};
    }
    return folder.string();
  }

  /// All ranks as the GPUs of one file.
  [[nodiscard]] std::string saveAsOne() const {
    Json all = Json::array();
    for (const Json& events : events_) all.insert(all.end(), events.begin(), events.end());
    return writeFile(Json{{"traceEvents", all}}.dump(), newPath("all.json")).string();
  }

 private:
  void kernel(int rank, const std::string& name, int start, int end, Json arguments) {
    add(rank, "cuda_runtime", "cudaLaunchKernel", called_ + 1, called_ + 2, {{"correlation", ++correlation_}});
    called_ += 4;
    arguments.update({{"correlation", correlation_}, {"device", rank}, {"stream", 7}});
    add(rank, "kernel", name, kHeadStart + start, kHeadStart + end, arguments);
  }
  void add(int rank, const std::string& category, const std::string& name, int start, int end, const Json& arguments) {
    const bool isKernel = category == "kernel";
    events_[rank].push_back({{"ph", "X"},
                             {"cat", category},
                             {"name", name},
                             {"pid", isKernel ? rank : 100 + rank},
                             {"tid", isKernel ? 7 : 100 + rank},
                             {"ts", start},
                             {"dur", end - start},
                             {"args", arguments}});
  }

  std::vector<std::string> hosts_;
  std::vector<Json> events_;
  int correlation_ = 0;
  /// The hosts have launched all before the first kernel starts.
  static constexpr int kHeadStart = 250;
  int called_ = 0;
};

JobTraces onOneHost(std::size_t ranks) { return JobTraces(std::vector<std::string>(ranks, "a")); }
Json allToAll() { return {{"Collective name", "all_to_allv"}, {"Process Group Name", "0"}}; }

std::vector<int> stragglersIn(const std::string& path) {
  std::vector<int> ranks;
  for (const Json& row : report({"ranks", path})) {
    if (row["is_straggler"] == 1) ranks.push_back(row["rank"]);
  }
  return ranks;
}

/// Two stages that pass four microbatches on, and then wait for the last.
std::string pipeline(int first, int second, int transfer, bool hasArguments) {
  JobTraces job = onOneHost(2);
  const auto pass = [&](int rank, int start, int end) {
    const Json arguments{{"Collective name", rank == 0 ? "send" : "recv"},
                         {rank == 0 ? "Dst Rank" : "Src Rank", 1 - rank}};
    job.communicate(rank, start, end, hasArguments ? arguments : Json::object(),
                    hasArguments ? "" : std::array{"nccl:send 0->1", "nccl:recv 1<-0"}.at(rank));
  };
  int sender = 10;
  int receiver = 10;
  for (int batch = 0; batch < 4; ++batch) {
    job.compute(0, sender, sender + first);
    const int end = std::max(sender + first + 5, receiver) + transfer;
    pass(0, sender + first + 5, end);
    pass(1, receiver, end);
    job.compute(1, end + 5, end + 5 + second);
    sender = end + 5;
    receiver = end + 10 + second;
  }
  return job.save();
}

}  // namespace

TEST_CASE("kernels that are named like sends pair up by their arguments or their range") {
  const bool hasArguments = GENERATE(true, false);
  JobTraces job = onOneHost(4);
  job.meet({1000, 1000, 1500, 1000}, hasArguments ? allToAll() : Json::object(), hasArguments ? "" : "nccl:all_reduce");
  const std::string folder = job.save();
  CHECK(stragglersIn(folder) == std::vector{2});
  CHECK(report({"stats", folder, "--by", "collective"}).at(0)["waiting_ns"] == 6 * 3 * 500'000);
  CHECK_THAT(report({"info", folder})["verdict"].get<std::string>(),
             mentions("Compute hides 0% of the communication."));
}

TEST_CASE("two slow ranks are both named, and a slow host by its name") {
  JobTraces job({"a", "a", "b", "b"});
  job.meet({1500, 1000, 1480, 1000}, allToAll());
  CHECK_THAT(run({"ranks", job.save()}).out, Catch::StartsWith("Rank 0 and rank 2 are the stragglers"));
  job.meet({1000, 1000, 1480, 1500}, allToAll());
  CHECK_THAT(run({"ranks", job.save()}).out, Catch::StartsWith("Host b is the straggler"));
  job.meet({1000, 1002, 1001, 1003}, allToAll());
  CHECK(stragglersIn(job.save()).empty());
}

TEST_CASE("the cycles of one rank, in a folder for each, are one rank") {
  JobTraces job = onOneHost(3);
  const Path parent = newPath().parent_path();
  for (int cycle = 0; cycle < 2; ++cycle) {
    job.meet({1000, 1500, 1000}, allToAll(), "", cycle * 4'000'000);
    job.save(parent / fmt::format("iteration_{}", 10 * (cycle + 1)));
  }
  const Json rows = report({"ranks", parent.string()});
  REQUIRE(rows.size() == 3);
  CHECK(rows[0]["waiting_ns"] == 12 * 500'000);
  CHECK(rows[1]["times_last"] == 12);
  CHECK(rows[1]["is_straggler"] == 1);
}

TEST_CASE("the GPUs of one file are ranks of their own") {
  JobTraces job = onOneHost(3);
  job.meet({1000, 1000, 1500}, allToAll());
  CHECK(stragglersIn(job.saveAsOne()) == std::vector{2});
}

TEST_CASE("a pipeline's bubble is not communication, and a slow link is") {
  const bool hasArguments = GENERATE(true, false);
  const std::string uneven = pipeline(1000, 3000, 20, hasArguments);
  const Json info = report({"info", uneven, "--whole-trace"});
  CHECK(info["bound"] == "pipeline");
  CHECK_THAT(info["verdict"].get<std::string>(), Catch::StartsWith("Move work from rank 1"));
  CHECK(stragglersIn(uneven).empty());
  CHECK(report({"info", pipeline(1000, 1000, 5000, hasArguments), "--whole-trace"})["bound"] == "communication");
}

TEST_CASE("batched sends pair with their receives, even if they end before those begin") {
  JobTraces job = onOneHost(2);
  // The first stage sends four microbatches ahead, into NCCL's buffers, and waits for a reply to the last.
  for (int batch = 0; batch < 4; ++batch) {
    const int sent = 1100 * batch + 1000;
    job.compute(0, sent - 1000, sent - 5);
    job.exchange(0, sent, batch < 3 ? sent + 20 : 17'420, {1}, batch < 3 ? std::vector<int>() : std::vector{1});
    const int taken = 1000 + 4100 * batch;
    job.exchange(1, batch == 0 ? 0 : taken, taken + 20, {}, {0});
    job.compute(1, taken + 25, taken + 4095);
  }
  job.exchange(1, 17'400, 17'420, {0}, {});
  const std::string folder = job.save();
  const Json info = report({"info", folder, "--whole-trace"});
  CHECK_THAT(info["verdict"].get<std::string>(), Catch::StartsWith("Move work from rank 1"));
  CHECK_THAT(run({"findings", folder, "--whole-trace"}).out, !mentions("do not pair up"));
  // The last kernel's wait for both of its messages counts once.
  CHECK(report({"ranks", folder})[0]["waiting_ns"] == (2 * 20 + 17'400 - 4300) * 1000);
  const Json longest = report({"stats", folder, "--by", "collective"}).at(0);
  CHECK((longest["name"] == "send_receive" && longest["bytes"] == 8000));
}

TEST_CASE("a rank on which each collective ends late is no straggler, and tiny ones are not to be overlapped") {
  const bool areTiny = GENERATE(true, false);
  const Json arguments{{"Collective name", "allreduce"},
                       {"Process Group Name", "0"},
                       {"In msg nelems", areTiny ? 1000 : 10'000'000},
                       {"dtype", "Float"}};
  JobTraces job = onOneHost(2);
  for (int at = 1000; at < 61'000; at += 1000) {
    for (const int rank : {0, 1}) {
      if (at % 12'000 == 1000) job.compute(rank, at + 300 * rank, at + 300 * rank + 10);
      job.communicate(rank, at + 300 * rank + 12, at + 300 * rank + 998, arguments);
    }
  }
  const std::string folder = job.save();
  CHECK(stragglersIn(folder).empty());
  CHECK_THAT(report({"info", folder, "--whole-trace"})["verdict"].get<std::string>(),
             Catch::StartsWith(areTiny ? "Make fewer small collectives" : "Communicate less, or use a faster link"));
}

TEST_CASE("neighbors that always send and receive at once are no pipeline") {
  JobTraces job = onOneHost(2);
  for (int round = 0; round < 8; ++round) {
    for (const int rank : {0, 1}) {
      const int at = 2000 * round + 100;
      const int computed = at + (round % 2 == rank ? 1000 : 1900);
      job.compute(rank, at, computed);
      job.exchange(rank, computed + 5, at + 1995, {1 - rank}, {1 - rank});
    }
  }
  const std::string folder = job.save();
  CHECK(report({"ranks", folder})[0]["waiting_ns"] == 4 * 900'000);
  CHECK_THAT(run({"findings", folder, "--whole-trace"}).out, !mentions("pipeline_bubble"));
}
