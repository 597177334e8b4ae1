#include "app/remote/fetched_traces.h"

#include <fmt/format.h>

#include "app/remote/connection.h"
#include "timeline/base/text.h"
#include "timeline/platform/host_path.h"

namespace warpline {
namespace {

/// A store on the host.
struct OfferedStore {
  /// Empty for a file that is no trace.
  std::string path;
  std::int64_t bytes = 0;
  std::string fingerprint;
  /// Without its trace.
  OpenTrace entry;
  bool wasNamed = false;
};

class TraceFetcher {
 public:
  TraceFetcher(const std::string& host, const ImportOptions& options, Job& job)
      : options_(options), job_(job), connection_(host, [&job] { job.throwIfCanceled(); }) {}

  std::vector<OfferedStore> import(const std::vector<std::string>& paths) {
    const LoadOptions& load = options_.load;
    const auto textOf = [](bool isSet, std::int64_t number) { return isSet ? std::to_string(number) : ""; };
    Message request{MessageKind::Import,
                    {textOf(load.time.start != kAllTime.start, load.time.start.ns),
                     textOf(load.time.end != kAllTime.end, load.time.end.ns),
                     textOf(load.process.has_value(), load.process.value_or(0)), textOf(load.gpuThreadsOnly, 1),
                     textOf(load.usesNsys, 1)}};
    request.fields.insert(request.fields.end(), paths.begin(), paths.end());
    std::vector<OfferedStore> stores;
    job_.beginStage("Importing on the host", 0.3);
    connection_.ask(request, [&](const Message& reply) {
      if (reply.kind == MessageKind::Progress) return job_.report(static_cast<double>(reply.number(1)) / 100);
      // The path is absolute, so that the trace has one name however the user wrote it.
      if (!reply.text(3).starts_with('/')) throw InputError(connection_.host() + " names a trace by no path.");
      const std::string path = spelledOut({connection_.host(), oneLine(toValidUtf8(reply.text(3)))});
      stores.push_back({reply.text(0),
                        reply.number(1),
                        reply.text(2),
                        {.path = path, .member = oneLine(toValidUtf8(reply.text(4)))},
                        reply.text(5) == "named"});
    });
    if (stores.empty()) throw InputError(connection_.host() + " has sent no trace.");
    return stores;
  }

  void fetch(std::vector<OfferedStore>& stores) {
    double total = 1;
    for (const OfferedStore& store : stores) total += static_cast<double>(store.bytes);
    double done = 0;
    job_.beginStage("Fetching", 1);
    for (OfferedStore& store : stores) {
      if (store.path.empty()) continue;
      const auto download = [&](const Path& part) {
        connection_.download(store.path, store.bytes, part, Readers::OwnerOnly, [&](std::int64_t held) {
          hasAdvanced_ = true;
          job_.report((done + static_cast<double>(held)) / total);
        });
      };
      try {
        const std::string key = fmt::format("{}\n{}\n{}", connection_.host(), store.bytes, store.fingerprint);
        store.entry.trace = openFetched(key, *options_.inUse, job_, download);
      } catch (const DamagedCache&) {
        throw InputError("Cannot open " + store.entry.path + ": What the host has sent is no valid copy of a trace.",
                         "Empty its cache with warpline cache --clear, or copy the trace itself to this machine.");
      }
      done += static_cast<double>(store.bytes);
    }
  }

  [[nodiscard]] bool hasAdvanced() const { return hasAdvanced_; }

 private:
  const ImportOptions& options_;
  Job& job_;
  Connection connection_;
  bool hasAdvanced_ = false;
};

std::vector<OfferedStore> fetchStores(const std::string& host, const std::vector<std::string>& paths,
                                      const ImportOptions& options, Job& job) {
  // A connection that breaks is made anew for as long as each one brings something.
  for (;;) {
    job.restart();
    job.beginStage("Connecting", 0.02);
    TraceFetcher fetcher(host, options, job);
    try {
      std::vector<OfferedStore> stores = fetcher.import(paths);
      fetcher.fetch(stores);
      return stores;
    } catch (const ConnectionBroken& error) {
      if (!fetcher.hasAdvanced()) throw InputError(error.what(), "Try again. What has been fetched is kept.");
    }
  }
}

}  // namespace

std::vector<OpenTrace> fetchTraces(const std::string& host, const std::vector<std::string>& paths,
                                   const ImportOptions& options, Job& job, std::set<Path>& mayBeOthers) {
  std::vector<OpenTrace> traces;
  for (OfferedStore& store : fetchStores(host, paths, options, job)) {
    if (!store.wasNamed) mayBeOthers.insert(store.entry.path);
    traces.push_back(std::move(store.entry));
  }
  return traces;
}

}  // namespace warpline
