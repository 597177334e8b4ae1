#include "app/files/source_paths.h"

#include "app/files/export.h"
#include "tests/support/command.h"
#include "tests/support/traces.h"

using namespace warpline;
using namespace warpline::test;

TEST_CASE("the user's sources lose their common root, and other files all that does not tell whose they are") {
  const PathTrimmer trimmer({"/home/ada/net/train.py", "/home/ada/net/model/block.py", "/home/ada/net/torch/own.py",
                             "/home/ada/venv/lib/python3.12/site-packages/torch/nn/module.py",
                             "/home/ada/conda/lib/python3.12/queue.py", "/usr/include/stdio.h",
                             R"(C:\Users\ada\k.cu)"});
  const auto [text, expected] = GENERATE(table<std::string, std::string>(
      {{"/home/ada/net/model/block.py(3): f", "model/block.py(3): f"},
       {R"(["/home/ada/net/train.py(1): a", "C:\\Users\\ada\\k.cu(2): b"])", R"(["train.py(1): a", "k.cu(2): b"])"},
       {"/home/ada/net/torch/own.py", "./torch/own.py"},
       {"/home/ada/venv/lib/python3.12/site-packages/torch/nn/module.py", ".../site-packages/torch/nn/module.py"},
       {"/home/ada/conda/lib/python3.12/queue.py", ".../lib/python3.12/queue.py"},
       {"/home/ada/net/build/app", "build/app"},
       {"/usr/include/stdio.h", "/usr/include/stdio.h"},
       {"/mnt/home/ada/net/train.py", "/mnt/home/ada/net/train.py"}}));
  std::string result = text;
  trimmer.trim(text, result);
  CHECK(result == expected);
}

TEST_CASE("a shared file has no folder of its sources and the same lines, and an export says what it holds") {
  const Path source = dataFile(GENERATE("pipeline_stacks.sqlite", "pipeline_graph_stacks.sqlite"));
  const std::set<std::string> paths = absolutePathsIn(*open(source));
  const auto own = std::ranges::find_if(paths, [](const std::string& path) { return path.ends_with("/pipeline.cu"); });
  REQUIRE(own != paths.end());
  const Path shared = newPath("shared.sqlite");
  exportScope({open(source)}, shared, Existing::Refuse, Job(),
              {.view = R"({"version": 1, "rows": [], "bookmarks": []})"});
  CHECK_THAT(readFile(shared), !mentions(Path(*own).parent_path().generic_string() + "/"));
  const std::string lines = "SELECT line, kernels, kernel_time_ns FROM stats_by_line ORDER BY 1";
  CHECK(report({"sql", shared, lines}) == report({"sql", source, lines}));
  CHECK_THAT(run({"export", source, "-o", newPath("out.sqlite")}).err,
             mentions("the host's name") && mentions("absolute paths"));
}
