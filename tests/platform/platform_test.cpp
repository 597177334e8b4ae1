#include "tests/support/archives.h"
#include "tests/support/command.h"
#include "tests/support/stand_in.h"
#include "tests/support/traces.h"
#include "timeline/names/kernel_name.h"
#include "timeline/store/cache.h"

using namespace warpline;
using namespace warpline::test;

namespace {

namespace fs = std::filesystem;

constexpr const char* kForeignName = "Трасса 轨迹 é 🚀";

std::string_view textOf(const Mapping& mapping) {
  return {reinterpret_cast<const char*>(mapping.bytes().data()), mapping.bytes().size()};
}

Texts namesOf(const std::vector<Path>& paths) {
  Texts names;
  for (const Path& path : paths) names.push_back(path.filename().string());
  std::ranges::sort(names);
  return names;
}

}  // namespace

TEST_CASE("a trace opens, exports and reopens from its cache, in a folder with any letters and of any depth") {
  Path folder = newPath(kForeignName);
  const int depth = GENERATE(0, 6);
  for (int i = 0; i < depth; ++i) folder /= std::string(60, 'x');
  fs::create_directories(folder);
  const auto [content, kernels] = GENERATE(table<std::string, int>(
      {{readFile(dataFile("contexts.sqlite")), 272},
       {readFile(dataFile("torch_stacks.json.gz")), 980},
       {archived(ArchiveFormat::Zip, {{kForeignName, readFile(dataFile("contexts.sqlite"))}}), 272}}));
  const Path trace = writeFile(content, folder / kForeignName);
  const Path cache = folder / "кэш";
  const Path usual = cacheFolder();
  const Path warpline = (programFolder() / "warpline") += kProgramEnding;
  const auto program = [&](std::initializer_list<Argument> arguments) {
    setEnvironmentVariable("WARPLINE_CACHE_DIR", cache.string());
    const auto [status, output] = outcomeOf(warpline, textsOf(arguments));
    setEnvironmentVariable("WARPLINE_CACHE_DIR", usual.string());
    INFO(output);
    REQUIRE(status == 0);
    return output;
  };

  CHECK(Json::parse(program({"info", trace, "--format", "json"})).at("kernels") == kernels);
  CHECK_THAT(outcomeOf(warpline, {"info", (trace / "none").string()}).second, mentions(kForeignName));
  REQUIRE(listCache(cache).size() == 1);
  const Path store = listCache(cache)[0].path;
  // A store that was written anew would not have this name as well.
  fs::create_hard_link(store, folder / "store");
  for (const char* name : {"вывод.json", "вывод.sqlite"}) {
    program({"export", trace, "-o", folder / name});
    CHECK(totals(open(folder / name)).kernels == kernels);
  }
  CHECK(fs::equivalent(store, folder / "store"));
}

TEST_CASE("a file is replaced or removed while it is mapped, and its readers keep what they had") {
  const Path path = writeFile("old");
  {
    const File opened = File::openToRead(path);
    const Mapping before = opened.mapToRead();
    TextFile replacement(path);
    replacement.write("new");
    replacement.commit();
    const Mapping after = File::openToRead(path).mapToRead();
    removeTree(path);
    CHECK_FALSE(fs::exists(path));
    CHECK(std::pair(textOf(before), textOf(after)) == std::pair<std::string_view, std::string_view>("old", "new"));
  }
  CHECK(fs::is_empty(path.parent_path()));
}

TEST_CASE("a scratch file leaves nothing behind") {
  const Path folder = newPath().parent_path();
  {
    const Mapping mapping = File::createUnnamed(folder).mapToWrite(100'000);
    mapping.bytes().back() = std::byte{'x'};
    CHECK(textOf(mapping).substr(99'998) == std::string_view("\0x", 2));
  }
  CHECK(fs::is_empty(folder));
}

TEST_CASE("a lock is seen by another process, and ends with its file") {
  const Path path = writeFile("text");
  {
    File holder = File::openToChange(path);
    REQUIRE(holder.tryLock());
    CHECK(outcomeOf(standIn("inspect", path), {}).second == "locked text");
  }
  CHECK(outcomeOf(standIn("inspect", path), {}).second == "free text");
}

TEST_CASE("a file's identity is the same by any path, and changes with its content") {
  const Path path = writeFile("one");
  const std::string identity = fileIdentity(path);
  CHECK(fileIdentity(path.parent_path() / "." / path.filename()) == identity);
  CHECK(fileIdentity(writeFile("one")) != identity);
  CHECK(fileIdentity(writeFile("three", path)) != identity);
}

TEST_CASE("a pattern is expanded without a shell") {
  const Path folder = newPath(kForeignName);
  fs::create_directories(folder / "sub");
  for (const char* name : {"r1.json", "r22.json", "r1.json.txt", ".r3.json", "sub/я.json"})
    writeFile("", folder / name);
  CHECK(namesOf(matchingPaths(folder / "*.json")) == Texts{"r1.json", "r22.json"});
  CHECK(namesOf(matchingPaths(folder / "r?.json")) == Texts{"r1.json"});
  CHECK(namesOf(matchingPaths(folder / "r[0-2]*.json")) == Texts{"r1.json", "r22.json"});
  CHECK(namesOf(matchingPaths(folder / "r[!01]*")) == Texts{"r22.json"});
  CHECK(namesOf(matchingPaths(folder / "*" / "*.json")) == Texts{"я.json"});
  CHECK(matchingPaths(folder / "none*").empty());
}

TEST_CASE("a program gets its arguments as they are") {
  const Texts arguments{kForeignName, "", R"(a "b" c\)", R"(\\"\)", "%PATH% $HOME *", "x&y|z"};
  std::string expected;
  for (const std::string& argument : arguments) expected += argument + "\n";
  CHECK(outcomeOf(standIn("print exit 7"), arguments) == std::pair(7, expected));
}

TEST_CASE("a kernel's name is demangled the same on every system") {
  CHECK(demangle("_ZN3sph7densityILi96EfEEvPT0_m") == "void sph::density<96, float>(float*, unsigned long)");
  CHECK(demangle("_Z") == std::nullopt);
}

TEST_CASE("a conversation with a program passes every byte both ways, and keeps its errors apart") {
  std::string sent;
  for (int i = 0; i < 20'000; ++i) sent += static_cast<char>(i * 7);
  ChildProcess child(standIn("complain echo exit 3"), {}, {.isConversation = true, .ignoresCtrlC = true});
  REQUIRE(child.write(sent));
  child.closeInput();
  std::string output;
  std::string errors;
  std::optional<int> status;
  while (!status) status = child.poll(std::chrono::milliseconds(20), output, errors);
  CHECK(status == 3);
  CHECK((output == sent));
  CHECK(errors == "too new");
}
