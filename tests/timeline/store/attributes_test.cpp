#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <random>

#include "app/files/export.h"
#include "importers/open_trace.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"
#include "tests/support/traces.h"
#include "timeline/sql/sql_query.h"
#include "timeline/table/field_catalog.h"

using namespace warpline;
using namespace warpline::test;

namespace {

std::string operatorWith(std::string_view arguments) {
  return fmt::format(R"([{{"ph":"X","cat":"cpu_op","name":"op","pid":1,"tid":1,"ts":5,"dur":5,"args":{{{}}}}}])",
                     arguments);
}

constexpr std::string_view kEveryType =
    R"("n":9007199254740993,"minus":-5,"ratio":2.5e-1,"word":"7","dims":[[2,3],[],"a,  b"],"flag":true,"none":null,)"
    R"x("hash":18446744073709551615,"nan":NaN,"Call stack":"a.py(1): f;b.py(2): g;")x";

void addMark(TraceBuilder& builder, int thread, std::int64_t time, std::string_view packed) {
  RowTree& rows = builder.rows();
  builder.add(rows.track(rows.thread(rows.process(1, 1), thread), RowKind::Marks),
              {.start = {time},
               .end = {time},
               .name = builder.name(EventKind::Mark, "mark"),
               .attributes = builder.attributes(packed)});
}

}  // namespace

TEST_CASE("an attribute has the type that the file gives it") {
  const Traces traces = open(writeFile(operatorWith(kEveryType)));
  CHECK(attributesOf(traces, "op") == Texts{"i n=9007199254740993", "i minus=-5", "r ratio=0.25", "t word=7",
                                            "l dims=[[2, 3], [], \"a,  b\"]", "l flag=true",
                                            "l none=", "t hash=18446744073709551615", "t nan=NaN",
                                            "s Call stack=a.py(1): f; b.py(2): g"});
}

TEST_CASE("indentation and a repair of the event change no attribute") {
  const Texts clean =
      attributesOf(open(writeFile(operatorWith(R"("n":3,"dims":[[2,3],{"a":1.5}],"flag":false)"))), "op");
  CHECK(clean == Texts{"i n=3", "l dims=[[2, 3], {\"a\": 1.5}]", "l flag=false"});
  const char* spelling = GENERATE("\"n\" : 3 ,\r\n \"dims\": [\r\n\t[ 2 ,3 ],\n { \"a\" :1.5 } ], \"flag\": false",
                                  R"("n":3,,"dims":[[2,3,],{"a":1.5}],"flag":false,)");
  CHECK(attributesOf(open(writeFile(operatorWith(spelling))), "op") == clean);
}

TEST_CASE("of two values with one key the later holds, and bad bytes are replaced") {
  CHECK(attributesOf(open(writeFile(operatorWith("\"a\":1,\"b\":\"x\xFF\",\"a\":2"))), "op") ==
        Texts{"i a=2", "t b=x\uFFFD"});
}

TEST_CASE("an exported trace has the same attributes, and is valid JSON") {
  const Traces traces = open(writeFile(operatorWith(std::string(kEveryType) + R"(,"whole":2.0)")));
  const Path target = newPath("out.json");
  exportScope({traces}, target, Existing::Refuse, Job());
  CHECK(nlohmann::json::accept(readFile(target)));
  CHECK(attributesOf(open(target), "op") == attributesOf(traces, "op"));
}

TEST_CASE("SQL has numbers as numbers, and lists and stacks as JSON text") {
  const TablePtr table = runQuery({open(writeFile(operatorWith(kEveryType)))},
                                  "SELECT typeof(value) AS type, value FROM arguments", Job());
  CHECK(columnOf(table, "type") ==
        Texts{"integer", "integer", "real", "text", "text", "text", "null", "text", "text", "text"});
  CHECK(columnOf(table, "value").front() == "9007199254740993");
  CHECK(columnOf(table, "value").back() == R"x(["a.py(1): f", "b.py(2): g"])x");
}

TEST_CASE("each event keeps its own attributes, however sparse they are and whatever their order") {
  const int percent = GENERATE(2, 30, 100);
  std::mt19937 random(percent);
  std::map<std::int64_t, std::int64_t> expected;
  const Traces traces = build([&](TraceBuilder& builder) {
    for (int i = 0; i < 3000; ++i) {
      const std::int64_t start = 1 + i * 7919 % 3000 * 10;
      std::string packed;
      if (static_cast<int>(random() % 100) < percent)
        appendAttribute(packed, "n", expected[start] = static_cast<std::int64_t>(random() % 50));
      addMark(builder, i % 3, start, packed);
    }
  });
  std::map<std::int64_t, std::int64_t> found;
  const Attributes attributes = only(traces).attributes();
  for (std::size_t i = 0; i < only(traces).eventCount(); ++i) {
    const Event event = only(traces).event(idAt<EventId>(i));
    for (const Attribute& attribute : attributes.of(event.id)) found[event.start.ns] = attribute.integer;
    REQUIRE((attributes.find(event.id, AttributeKeyId{}) != AttributeId::None) == expected.contains(event.start.ns));
  }
  CHECK(found == expected);
  CHECK(attributes.size() <= 50);
  CHECK(sumOf(runQuery({traces}, "SELECT count(*) AS n FROM arguments", Job()), "n") == std::ssize(expected));
}

TEST_CASE("equal attributes cost four bytes an event, however long they are") {
  constexpr int kEvents = 10'000;
  const auto storeBytes = [](std::string_view text) {
    std::string packed;
    if (!text.empty()) appendAttribute(packed, {"note", text});
    const Traces traces = build([&](TraceBuilder& builder) {
      for (int i = 1; i <= kEvents; ++i) addMark(builder, 0, i, packed);
    });
    return std::filesystem::file_size(traces->path(TraceId{}));
  };
  CHECK(storeBytes(std::string(500, 'x')) - storeBytes("") < 4 * kEvents + 1024);
}

TEST_CASE("a key that differs between ranks in its type is one field") {
  Job job;
  const Traces traces =
      openTraces({writeFile(operatorWith(R"("size":4)")), writeFile(operatorWith(R"("other":1,"size":2.5)"))}, {}, job);
  const EventField& field = FieldCatalog::of(*traces).require("size", {EventKind::Operator});
  CHECK(field.info.key == "args.size");
  CHECK(field.of({ReportRequest{traces}, {TraceId{0}, EventId{0}}}) == Value(4.0));
  CHECK(field.of({ReportRequest{traces}, {TraceId{1}, EventId{0}}}) == Value(2.5));
  CHECK(FieldCatalog::of(*traces).find("other")->of({ReportRequest{traces}, {TraceId{0}, EventId{0}}}) == Value());
}
