#pragma once

#include <string>
#include <vector>

#include "app/files/source_paths.h"
#include "app/sqlite/database_writer.h"

namespace warpline {

/// A DatabaseWriter whose texts all pass through a PathTrimmer, so that no table can let a path slip.
class ExportWriter {
 public:
  using TableId = DatabaseWriter::TableId;

  ExportWriter(const Path& target, PathTrimmer trimmer) : database_(target), trimmer_(std::move(trimmer)) {}

  TableId create(std::string_view name, std::string_view columns) { return database_.create(name, columns); }

  void insert(TableId table, std::span<const SqlValue> values) {
    row_.assign(values.begin(), values.end());
    texts_.resize(row_.size());
    for (std::size_t i = 0; i < row_.size(); ++i) {
      const auto* text = std::get_if<std::string_view>(&row_[i]);
      if (text != nullptr && trimmer_.trim(*text, texts_[i])) row_[i] = std::string_view(texts_[i]);
    }
    database_.insert(table, row_);
  }
  void insert(TableId table, std::initializer_list<SqlValue> values) { insert(table, {values.begin(), values.size()}); }

  void commit() { database_.commit(); }

 private:
  DatabaseWriter database_;
  PathTrimmer trimmer_;
  std::vector<SqlValue> row_;
  std::vector<std::string> texts_;
};

}  // namespace warpline
