#pragma once

#include <sys/types.h>

#include <mutex>

#include "app/recorder/spool_records.h"

namespace warpline::injected {

/// Appends to one process's spool, and holds a lock on it for as long as more may come. Thread-safe. If the file
/// cannot be written, it says so once and drops the rest.
class SpoolWriter {
 public:
  explicit SpoolWriter(const std::string& path);

  template <typename Record>
  void add(const Record& record, std::initializer_list<std::string_view> texts = {}) {
    constexpr std::size_t kLargestPending = std::size_t{256} << 10;
    const std::scoped_lock lock(mutex_);
    spool::appendRecord(pending_, record, texts);
    if (!buffers_ || pending_.size() > kLargestPending) writePending();
  }
  /// Of the calling thread, from `start` until now.
  void addOverhead(std::string_view name, std::int64_t start);

  /// From now on records wait for flush(). Until then each is written at once.
  void startBuffering();
  void flush();
  void close();
  [[nodiscard]] bool isOpen();

 private:
  void writePending();
  void fail(int code);

  std::mutex mutex_;
  std::string pending_;
  bool buffers_ = false;
  int descriptor_;
  ino_t inode_ = 0;
};

}  // namespace warpline::injected
