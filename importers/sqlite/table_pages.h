#pragma once

#include <optional>
#include <vector>

#include "importers/sqlite/table_source.h"
#include "timeline/platform/file.h"

namespace warpline {

/// Reads whole numbers straight from the pages of a table, as SQLite's documented file format has them. Going through
/// SQLite takes five times as long, which was half of an import. It knows only the plain case; whatever else it meets,
/// damage included, it leaves to SQLite. One thread at a time.
class TablePages {
 public:
  /// `file` must outlive it, and have no journal. `positions` has the place in a record of each wanted column, or
  /// nothing for one that is to be NULL.
  TablePages(const File& file, std::int64_t rootPage, const std::vector<std::optional<std::size_t>>& positions);

  /// Adds the rows whose ids are from `first` and below `end`. False if it cannot, and `batch` is then of no use.
  [[nodiscard]] bool read(std::int64_t first, std::int64_t end, RowBatch& batch);

 private:
  [[nodiscard]] bool load(std::uint32_t page, std::size_t count, std::vector<std::uint8_t>& bytes) const;
  [[nodiscard]] bool readTree(std::span<const std::uint32_t> pages, int depth, RowBatch& batch);
  [[nodiscard]] bool readInterior(const std::uint8_t* page, int depth, RowBatch& batch);
  [[nodiscard]] bool readLeaf(const std::uint8_t* page, RowBatch& batch);
  [[nodiscard]] bool readRecord(const std::uint8_t* record, std::size_t size, RowBatch& batch);

  const File& file_;
  std::uint32_t root_;
  std::size_t pageBytes_ = 0;
  std::size_t usableBytes_ = 0;
  /// Into `values_`, whose last is always NULL.
  std::vector<std::size_t> positions_;
  /// Of the record that is being read, up to the last column that is wanted.
  std::vector<std::int64_t> values_;
  std::vector<std::uint8_t> isWanted_;
  /// By depth.
  std::vector<std::vector<std::uint8_t>> buffers_;
  /// The ids that are still wanted.
  std::int64_t next_ = 0;
  std::int64_t end_ = 0;
  std::int64_t pagesLeft_ = 0;
};

}  // namespace warpline
