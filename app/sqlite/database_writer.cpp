#include "app/sqlite/database_writer.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include <cstring>
#include <sstream>

#include "timeline/base/errors.h"
#include "timeline/base/ids.h"
#include "timeline/base/text.h"

namespace warpline {
namespace {

int bindValue(sqlite3_stmt* statement, int column, const SqlValue& value) {
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return sqlite3_bind_int64(statement, column, *whole);
  if (const auto* real = std::get_if<double>(&value)) return sqlite3_bind_double(statement, column, *real);
  if (const auto* blob = std::get_if<SqlBlob>(&value))
    return sqlite3_bind_blob64(statement, column, blob->bytes.data(), blob->bytes.size(), nullptr);
  const auto* text = std::get_if<std::string_view>(&value);
  if (text == nullptr) return sqlite3_bind_null(statement, column);
  return sqlite3_bind_text64(statement, column, text->empty() ? "" : text->data(), text->size(), nullptr, SQLITE_UTF8);
}

std::string_view typeOf(char mark) {
  if (mark == '#') return "INTEGER PRIMARY KEY";
  if (mark == '%') return "REAL";
  if (mark == '*') return "";
  return mark == '$' ? "TEXT" : "INTEGER";
}

}  // namespace

void moveDatabaseIntoPlace(const Path& finished, const Path& target) {
  moveIntoPlace(finished, target);
  // The log of the database that was replaced would be played into this one.
  for (const char* ending : {"-wal", "-shm", "-journal"}) std::filesystem::remove(target.string() + ending);
}

DatabaseWriter::DatabaseWriter(const Path& target)
    : target_(replacedBy(target)), temporary_(target_), database_(nullptr, sqlite3_close_v2) {
  sqlite3* opened = nullptr;
  // An absolute path is never taken for a URI.
  const int status = sqlite3_open_v2(absolutePath(temporary_.path()).string().c_str(), &opened,
                                     SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
  database_.reset(opened);
  check(status);
  run("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN");
}

DatabaseWriter::TableId DatabaseWriter::create(std::string_view name, std::string_view columns) {
  std::vector<std::string> declarations;
  std::istringstream list{std::string(columns)};
  for (std::string column; list >> column;)
    declarations.push_back(
        fmt::format("{} {}", enclosed(column.substr(column.find_first_not_of("$%#*")), '"'), typeOf(column[0])));
  run(fmt::format("CREATE TABLE {} ({})", name, joined(declarations, ", ")));
  const std::string insert =
      fmt::format("INSERT INTO {} VALUES ({})", name, joined(std::vector<std::string>(declarations.size(), "?"), ","));
  sqlite3_stmt* statement = nullptr;
  check(sqlite3_prepare_v2(database_.get(), insert.c_str(), -1, &statement, nullptr));
  inserts_.emplace_back(statement, sqlite3_finalize);
  return idAt<TableId>(inserts_.size() - 1);
}

void DatabaseWriter::insert(TableId table, std::span<const SqlValue> values) {
  sqlite3_stmt* statement = inserts_[indexOf(table)].get();
  int column = 0;
  for (const SqlValue& value : values) check(bindValue(statement, ++column, value));
  sqlite3_step(statement);
  check(sqlite3_reset(statement));
}

void DatabaseWriter::commit() {
  run("COMMIT");
  inserts_.clear();
  database_.reset();
  File::openToChange(temporary_.path()).flushToDisk();
  moveDatabaseIntoPlace(temporary_.path(), target_);
}

void DatabaseWriter::run(const std::string& statement) const {
  check(sqlite3_exec(database_.get(), statement.c_str(), nullptr, nullptr, nullptr));
}

void DatabaseWriter::check(int status) const {
  if (status == SQLITE_OK) return;
  const int code = sqlite3_system_errno(database_.get());
  throw InputError(fmt::format("Cannot write {}: {}.", target_.string(),
                               code != 0 ? std::strerror(code) : sqlite3_errmsg(database_.get())));
}

}  // namespace warpline
