#include <fmt/format.h>

#include <random>

#include "importers/sqlite/database.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"

using namespace warpline;
using namespace warpline::test;

namespace {

/// A condition makes the scan go through SQLite.
std::vector<std::int64_t> cellsOf(const Path& path, std::string_view condition) {
  Job job;
  std::vector<std::int64_t> cells;
  Database(path, job).scanWhere("t", "d a missing c b a", condition, [&cells](const SqlRow& row) {
    for (std::size_t i = 0; i < 6; ++i) cells.push_back(row[i]);
  });
  return cells;
}

/// Integers of every size and sign, NULLs, and texts that no one asks for.
std::string tableOf(int pageBytes, int rows) {
  return fmt::format(
      "PRAGMA page_size = {}; CREATE TABLE t (a, note, b, c, d);"
      "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {}) INSERT INTO t "
      "SELECT (1 << i % 63) - i % 2, printf('%.*c', i % 90, 'x'), -(1 << i % 63) - i % 2, nullif(i % 3, 2), i FROM n;",
      pageBytes, rows);
}

}  // namespace

TEST_CASE("rows that are read straight from the pages are those that SQLite gives") {
  const std::string change = GENERATE("", "DELETE FROM t WHERE d % 7 < 3 OR d BETWEEN 3000 AND 15000",
                                      "UPDATE t SET rowid = -rowid * 1000 WHERE d % 5 = 0",
                                      "UPDATE t SET b = 2.5 WHERE d = 9000; UPDATE t SET c = ' 12' WHERE d = 17000",
                                      "UPDATE t SET note = zeroblob(70000) WHERE d = 100",
                                      "ALTER TABLE t DROP COLUMN d; ALTER TABLE t ADD COLUMN d DEFAULT 7",
                                      "ALTER TABLE t RENAME TO u; CREATE TABLE t (a, v AS (a) VIRTUAL, b, c, d); "
                                      "INSERT INTO t SELECT a, b, c, d FROM u",
                                      "ALTER TABLE t RENAME TO u; CREATE TABLE t (a, b, c, d INTEGER PRIMARY KEY); "
                                      "INSERT INTO t SELECT a, b, c, d FROM u");
  const Path path = database(tableOf(GENERATE(512, 65536), 20'000) + change);
  INFO(change);
  const std::vector<std::int64_t> expected = cellsOf(path, "1 = 1");
  CHECK(expected.size() > 20'000);
  CHECK((cellsOf(path, "1") == expected));
}

TEST_CASE("a plain table needs no SQLite, and damaged pages are read within their bounds") {
  const std::string intact = readFile(database(tableOf(512, 600)));
  const auto read = [](const std::string& bytes, RowBatch& batch) {
    batch.begin("  ");
    const File file = File::openToRead(writeFile(bytes));
    return TablePages(file, 2, {4, 0}).read(100, 500, batch);
  };
  RowBatch batch;
  REQUIRE(read(intact, batch));
  REQUIRE(batch.size() == 400);
  CHECK(batch[399][0] == 499);
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 300; ++round) {
    std::string bytes = intact;
    for (int i = 0; i < 20; ++i) bytes[512 + random() % (bytes.size() - 512)] = static_cast<char>(random());
    refused += read(bytes, batch) ? 0 : 1;
    REQUIRE(batch.size() <= 401);
  }
  CHECK(refused > 100);
}
