// What takes signals, limits, links, named pipes, ELF files or a shell.

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <future>

#include "app/files/export.h"
#include "app/recorder/symbols.h"
#include "tests/support/archives.h"
#include "tests/support/command.h"
#include "tests/support/stand_in.h"
#include "tests/support/traces.h"
#include "timeline/base/errors.h"
#include "timeline/base/text.h"
#include "timeline/platform/folders.h"
#include "timeline/platform/process.h"
#include "timeline/store/cache.h"
#include "timeline/store/notes.h"

using namespace warpline;
using namespace warpline::test;

namespace {

namespace fs = std::filesystem;

/// Opens the file in a child process that may write no file larger than 100 kB. With `onLimit` SIG_IGN its writes then
/// fail as on a full disk; with SIG_DFL it is killed in the middle of one.
int openWithLittleRoom(const Path& file, void (*onLimit)(int)) {
  if (const pid_t child = fork(); child != 0) {
    int status = 0;
    waitpid(child, &status, 0);
    return status;
  }
  const rlimit limit{100'000, 100'000};
  const rlimit none{0, 0};
  std::signal(SIGXFSZ, onLimit);
  setrlimit(RLIMIT_FSIZE, &limit);
  setrlimit(RLIMIT_CORE, &none);
  try {
    _exit(open(file) ? 1 : 2);
  } catch (const InputError& error) {
    _exit(contains(error.what(), "Free some space") ? 0 : 3);
  }
}

/// Makes a file the standard input of this process for a while.
class Redirection {
 public:
  explicit Redirection(const Path& path) : before_(::dup(STDIN_FILENO)) {
    const int file = ::open(path.c_str(), O_RDONLY);
    ::dup2(file, STDIN_FILENO);
    ::close(file);
  }
  Redirection(const Redirection&) = delete;
  Redirection& operator=(const Redirection&) = delete;
  ~Redirection() {
    ::dup2(before_, STDIN_FILENO);
    ::close(before_);
  }

 private:
  int before_;
};

}  // namespace

TEST_CASE("a full disk gives a message, a kill in mid-import leaves no cache, and the next try succeeds") {
  const Path file = writeFile(readFile(dataFile("train_b16.sqlite")));
  CHECK(openWithLittleRoom(file, SIG_IGN) == 0);
  const int killed = openWithLittleRoom(file, SIG_DFL);
  CHECK(WIFSIGNALED(killed));
  CHECK(totals(open(file)).kernelTime.ns == 101934052);
}

TEST_CASE("a dash reads any format from standard input, and leaves nothing in the cache") {
  const auto [content, kernels] =
      GENERATE(table<std::string, int>({{readFile(dataFile("torch_stacks.json.gz")), 980},
                                        {readFile(dataFile("contexts.sqlite")), 272},
                                        {archived(ArchiveFormat::Zip, {{"a", readFile(dataFile("contexts.sqlite"))},
                                                                       {"b", readFile(dataFile("train_b16.sqlite"))}}),
                                         4342}}));
  const Redirection input(writeFile(content));
  const std::size_t stores = listCache(cacheFolder()).size();
  CHECK(report({"info", "-"})["kernels"] == kernels);
  CHECK(listCache(cacheFolder()).size() == stores);
  CHECK_THAT(run({"info", "-"}).err, mentions("standard input: The file is empty"));
}

TEST_CASE("a batch may come through a pipe") {
  const Path pipe = newPath();
  REQUIRE(::mkfifo(pipe.c_str(), 0600) == 0);
  const auto writing = std::async(
      std::launch::async, [&] { std::ofstream(pipe) << "compute_capability,block_threads,registers\n9.0,256,64\n"; });
  CHECK(report({"occupancy", "--batch", pipe}).at(0).at("blocks_per_sm") == 4);
}

TEST_CASE("a signal removes what an import has written so far") {
  const Path cache = newPath().parent_path();
  const Path nsys = writeFile("#!/bin/sh\necho part > \"$5\"; kill -TERM $PPID; sleep 1");
  fs::permissions(nsys, fs::perms::owner_all);
  CHECK(outcomeOf("/usr/bin/env", {"WARPLINE_CACHE_DIR=" + cache.string(), "WARPLINE_NSYS=" + nsys.string(),
                                   programFolder() / "warpline", "index",
                                   writeFile("NVIDIA Tegra Profiler Report 1.U3w[END]", newPath("run.nsys-rep"))})
            .first == 128 + SIGTERM);
  CHECK(fs::is_empty(cache));
}

TEST_CASE("a program's status is known although the shell has SIGCHLD ignored") {
  std::signal(SIGCHLD, SIG_IGN);
  CHECK(outcomeOf(standIn("exit 4"), {}).first == 4);
}

TEST_CASE("replacing a file keeps a link to it and its permissions") {
  const std::string ending = GENERATE(".json", ".sqlite");
  const Path real = writeFile("old", newPath("real" + ending));
  const Path link = newPath("link" + ending);
  fs::permissions(real, fs::perms::owner_all);
  fs::create_symlink(real, link);
  exportScope({open(dataFile("contexts.sqlite"))}, link, Existing::Replace, Job());
  CHECK(fs::is_symlink(link));
  CHECK(fs::file_size(real) > 1000);
  CHECK(fs::status(real).permissions() == fs::perms::owner_all);
  if (ending == ".sqlite") CHECK_THROWS_AS(exportScope({open(real)}, link, Existing::Replace, Job()), InputError);
}

TEST_CASE("a module that is gone or was rebuilt gives no symbols") {
  for (const char* path : {"/no/such/library.so", "/proc/self/exe"}) {
    const std::vector<CodePlace> places = ModuleSymbols(path, "0123").callsReturningTo(0x100000);
    REQUIRE(places.size() == 1);
    CHECK(places[0].function.empty());
  }
}

TEST_CASE("bash completes a choice") {
  CHECK(outcomeOf(
            "/bin/bash",
            {"-c", R"(. "$0"; COMP_WORDS=("$1" idle --by su); COMP_CWORD=3; _warpline "$1"; echo "${COMPREPLY[*]}")",
             sourceFile("resources/completions/warpline.bash"), programFolder() / "warpline"})
            .second == "subject\n");
}

TEST_CASE("what Warpline keeps of a trace is for its user alone") {
  const Path chosen = cacheFolder();
  setEnvironmentVariable("WARPLINE_CACHE_DIR", GENERATE_REF(std::string(), newPath("named").string()));
  const Path archive =
      writeFile(archived(ArchiveFormat::Zip, {{"a.json.gz", readFile(dataFile("ranks/rank0.json.gz"))}}));
  REQUIRE(run({"index", archive}).status == ExitStatus::Done);
  saveNoteChanges(*open(archive), {}, {{{}, "secret"}});
  int files = 0;
  for (const Path& folder : {cacheFolder(), dataFolder()}) {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
      if (!entry.is_regular_file()) continue;
      ++files;
      INFO(entry.path());
      CHECK(entry.status().permissions() == (fs::perms::owner_read | fs::perms::owner_write));
    }
  }
  CHECK(files >= 4);
  CHECK(fs::status(dataFolder()).permissions() == fs::perms::owner_all);
  setEnvironmentVariable("WARPLINE_CACHE_DIR", chosen.string());
}

TEST_CASE("SIGTERM removes a folder of unpacked files while they are still being written") {
  const Path folder = newPath("cache");
  std::vector<ArchiveEntry> entries(20'000, {"log.txt", "no trace"});
  const Path archive = writeFile(archived(ArchiveFormat::Tar, entries));
  const std::string script = R"("$0" index "$1" --cache-dir "$2" & )"
                             R"(until [ -e "$2"/work*/2000 ] || ! kill -0 $!; do :; done; kill -TERM $!; wait $!)";
  ChildProcess shell("/bin/sh",
                     {"-c", script, (programFolder() / "warpline").string(), archive.string(), folder.string()});
  std::string output;
  std::optional<int> status;
  while (!status) status = shell.poll(std::chrono::milliseconds(20), output);
  CHECK(fs::is_empty(folder));
}
