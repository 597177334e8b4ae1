#include "timeline/analysis/search/search.h"

#include "tests/support/catch.h"
#include "tests/support/files.h"
#include "tests/support/ranks.h"
#include "tests/support/traces.h"
#include "timeline/sql/sql_query.h"

using namespace warpline;
using namespace warpline::test;

namespace {

std::int64_t found(const Traces& traces, std::string_view text) {
  return search({traces}, SearchTerms(text, FieldCatalog::of(*traces)), Job()).count();
}

}  // namespace

TEST_CASE("search combines words, expressions and terms") {
  const auto [text, count] = GENERATE(table<const char*, std::int64_t>({{"DENSITY kind=kernel", 80},
                                                                        {"density<96", 40},
                                                                        {"regs>=128", 40},
                                                                        {"occupancy<50", 80},
                                                                        {"kind=kernel dur > 0.2 ms", 40},
                                                                        {"/^(hash_cells|reduce_energy)$/", 80},
                                                                        {"shared>48K", 40},
                                                                        {"grid<2 regs!=16", 40},
                                                                        {"bytes>=4M DtoH", 40},
                                                                        {"context=3 kind==kernel", 151},
                                                                        {"\"write checkpoint\"", 2},
                                                                        {"stream=99", 0}}));
  CAPTURE(text);
  CHECK(found(open(dataFile("contexts.sqlite")), text) == count);
}

TEST_CASE("a search for any field finds what SQL finds") {
  const auto [text, query] = GENERATE(table<const char*, const char*>({
      {R"("In msg nelems">500000 kind=kernel)",
       "arguments JOIN kernels USING (file, id) WHERE key = 'In msg nelems' AND value > 500000"},
      {R"("in MSG nelems" = 262656)", "arguments WHERE key = 'In msg nelems' AND value = 262656"},
      {R"("Collective name"=ALLREDUCE)", "arguments WHERE key = 'Collective name' AND value = 'allreduce'"},
      {R"("In msg nelems"!="262656")", "arguments WHERE key = 'In msg nelems' AND value != 262656"},
      {R"("Input type"~float)", "arguments WHERE key = 'Input type' AND value LIKE '%float%'"},
      {"args.dtype=Float rank=2", "arguments WHERE key = 'dtype' AND value = 'Float' AND file = 2"},
      {"waves<0.5", "kernels WHERE waves < 0.5"},
      {"queued>=20us kind=kernel", "kernels WHERE queued_ns >= 20000"},
      {"limiters=registers", "kernels WHERE limiters LIKE '%registers%'"},
      {"grid_y>1", "kernels WHERE grid_y > 1"},
      {"dur!=1024 kind=kernel dur<=2048ns", "kernels WHERE duration_ns != 1024 AND duration_ns <= 2048"},
      {"target_memory=device kind=copy", "copies WHERE target_memory = 'device' AND kind = 'copy'"},
      {"depth>=2 kind=operator", "ranges WHERE depth >= 2 AND kind = 'operator'"},
  }));
  CAPTURE(text);
  static const Traces kRanks = realRanks();
  const std::int64_t expected =
      sumOf(runQuery({kRanks}, std::string("SELECT count(*) AS n FROM ") + query, Job()), "n");
  CHECK(expected > 0);
  CHECK(found(kRanks, text) == expected);
}

TEST_CASE("a number in quotes compares as a number, and a large one exactly") {
  const Traces traces = open(writeFile(R"([{"ph":"i","name":"a","ts":1,"args":{"n":"12","id":9007199254740993}},
      {"ph":"i","name":"b","ts":2,"args":{"n":"9","id":9007199254740992}},{"ph":"i","name":"c","ts":3,"args":{"n":"many"}}])"));
  CHECK(found(traces, "n>10") == 1);
  CHECK(found(traces, "n!=9") == 2);
  CHECK(found(traces, "n=many") == 1);
  CHECK(found(traces, "args.id=9007199254740993") == 1);
}

TEST_CASE("a bad search term is explained") {
  const auto [text, message] = GENERATE(table<const char*, const char*>({{"/a(/", "missing )"},
                                                                         {"/a", "closing /"},
                                                                         {"\"a", "closing \""},
                                                                         {"dur>fast", "such as 1ms"},
                                                                         {"shared>", "such as 48K"},
                                                                         {"name>b", "needs a number"},
                                                                         {"reg>5", "no field 'reg'"},
                                                                         {"\"In msg\">5", "no field 'In msg'"},
                                                                         {"regs=>5", "no comparison"},
                                                                         {"kind=kernal", "one of kernel, copy"}}));
  CHECK_THROWS_WITH(found(open(dataFile("contexts.sqlite")), text), mentions(message));
}

TEST_CASE("events are similar by name, configuration, duration or a field") {
  const ReportRequest request{open(dataFile("contexts.sqlite"))};
  const EventRef kernel = eventNamed(request.traces, "sph::density<96, float>");
  const auto count = [&](const SimilarEvents& similar) { return findSimilar(request, similar, Job()).count(); };
  const auto inSql = [&](const std::string& rows) {
    return sumOf(runQuery(request, "SELECT count(*) AS n FROM " + rows, Job()), "n");
  };
  CHECK(count({kernel}) == 40);
  CHECK(count({kernel, true}) == 40);
  CHECK(count({kernel, false, "block_x"}) == inSql("kernels WHERE block_x = 256"));
  CHECK(count({kernel, false, {}, kMicrosecond * 280}) ==
        inSql("kernels WHERE registers = 128 AND duration_ns >= 280000"));
  const TablePtr copies = runQuery(
      request, "SELECT id, name || source_memory || target_memory AS way FROM copies WHERE kind = 'copy' LIMIT 1",
      Job());
  CHECK(count({*copies->target(0).event, true}) ==
        inSql("copies WHERE name || source_memory || target_memory = '" + columnOf(copies, "way")[0] + "'"));
}
