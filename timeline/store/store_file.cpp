#include "timeline/store/store_file.h"

#include <cstring>

#include "timeline/model/no_disk_wait.h"
#include "timeline/store/interner.h"
#include "timeline/store/store_check.h"

namespace warpline {
namespace {

constexpr std::size_t kAlignment = 64;
constexpr std::size_t kBlockBytes = BlockGuard::kBlockBytes;
constexpr std::uint64_t kMagic = 0x454E494C50524157;  // "WARPLINE"

struct Section {
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
};

struct Trailer {
  std::uint64_t magic = kMagic;
  std::uint64_t version = kStoreVersion;
  std::uint64_t dataBytes = 0;
  std::uint64_t sectionCount = 0;
  std::uint64_t listsChecksum = 0;
};

/// Seeded with its number, so that a block in the wrong place is damage too.
std::uint64_t checksumOf(ByteSpan block, std::size_t number) { return hashBytes(block.data(), block.size(), number); }

/// Writes bytes in large pieces, and takes the checksum of each block while it is still in the processor's cache.
class BlockWriter {
 public:
  BlockWriter(File& file, Job& job, std::uint64_t expectedBytes) : file_(file), job_(job), expected_(expectedBytes) {}

  [[nodiscard]] std::uint64_t size() const { return written_ + partial_.size(); }

  void append(ByteSpan bytes) {
    constexpr std::size_t kLargestWrite = 8 * kBlockBytes;
    while (!bytes.empty()) {
      std::size_t count = std::min(bytes.size() / kBlockBytes * kBlockBytes, kLargestWrite);
      if (partial_.empty() && count > 0) {
        write(bytes.first(count));
      } else {
        count = std::min(bytes.size(), kBlockBytes - partial_.size());
        partial_.insert(partial_.end(), bytes.begin(), bytes.begin() + static_cast<std::ptrdiff_t>(count));
        if (partial_.size() == kBlockBytes) flush();
      }
      bytes = bytes.subspan(count);
    }
  }

  void flush() {
    write(partial_);
    partial_.clear();
  }

  [[nodiscard]] const std::vector<std::uint64_t>& checksums() const { return checksums_; }

 private:
  void write(ByteSpan blocks) {
    for (std::size_t at = 0; at < blocks.size(); at += kBlockBytes) {
      checksums_.push_back(
          checksumOf(blocks.subspan(at, std::min(kBlockBytes, blocks.size() - at)), checksums_.size()));
    }
    file_.write(blocks);
    written_ += blocks.size();
    job_.report(static_cast<double>(written_) / static_cast<double>(expected_));
  }

  File& file_;
  Job& job_;
  std::uint64_t expected_;
  std::uint64_t written_ = 0;
  std::vector<std::byte> partial_;
  std::vector<std::uint64_t> checksums_;
};

template <typename T>
std::span<const T> viewAs(ByteSpan bytes) {
  return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
}

enum class IfDamaged : std::uint8_t { Remove, Keep };

class MappedStore {
 public:
  MappedStore(const Path& path, IfDamaged policy)
      : policy_(policy), path_(path), mapping_(File::openToRead(path).mapToRead()) {
    const ByteSpan bytes = mapping_.bytes();
    Trailer trailer;
    require(bytes.size() >= sizeof trailer);
    std::memcpy(&trailer, bytes.last(sizeof trailer).data(), sizeof trailer);
    const ByteSpan body = bytes.first(bytes.size() - sizeof trailer);
    require(trailer.magic == kMagic && trailer.version == kStoreVersion && trailer.dataBytes <= body.size());
    data_ = body.first(trailer.dataBytes);
    const ByteSpan lists = body.subspan(data_.size());
    const std::size_t checksumBytes = (data_.size() + kBlockBytes - 1) / kBlockBytes * sizeof(std::uint64_t);
    require(data_.size() % kAlignment == 0 && lists.size() >= checksumBytes);
    require(checksumOf(lists, 0) == trailer.listsChecksum);
    checksums_ = viewAs<std::uint64_t>(lists.first(checksumBytes));
    sections_ = viewAs<Section>(lists.subspan(checksumBytes));
    require(sections_.size() == trailer.sectionCount);
    guard_.emplace(data_, [this](std::size_t block) { check(block); });
  }

  [[nodiscard]] std::uint64_t fingerprint() const { return checksumOf(std::as_bytes(checksums_), 0); }

  [[nodiscard]] TraceColumns columns() const {
    TraceColumns columns;
    std::size_t next = 0;
    columns.forEach([&]<typename T>(Column<T>& column) {
      require(next < sections_.size());
      const Section& section = sections_[next++];
      require(section.offset <= data_.size() && section.bytes <= data_.size() - section.offset);
      require(section.offset % kAlignment == 0);
      column = Column<T>(viewAs<T>(data_.subspan(section.offset, section.bytes)), &*guard_);
    });
    require(next == sections_.size() && columns.facts.size() == 1);
    return columns;
  }

 private:
  void check(std::size_t block) const {
    const ByteSpan rest = data_.subspan(block * kBlockBytes);
    const ByteSpan bytes = rest.first(std::min(rest.size(), kBlockBytes));
    if (NoDiskWait::isActive() && !Mapping::isInMemory(bytes)) throw NotInMemory();
    require(checksumOf(bytes, block) == checksums_[block]);
  }

  void require(bool isValid) const {
    if (isValid) return;
    if (policy_ == IfDamaged::Remove) removeTree(path_);
    throw DamagedCache();
  }

  IfDamaged policy_;
  Path path_;
  Mapping mapping_;
  ByteSpan data_;
  std::span<const std::uint64_t> checksums_;
  std::span<const Section> sections_;
  std::optional<BlockGuard> guard_;
};

}  // namespace

void writeStore(TraceColumns columns, const Path& path, Job& job) {
  std::uint64_t expectedBytes = 0;
  columns.forEach([&](const auto& column) { expectedBytes += column.all().size_bytes(); });
  AtomicFile target(path, Readers::OwnerOnly);
  BlockWriter writer(target.file(), job, expectedBytes);
  std::vector<Section> sections;
  columns.forEach([&](const auto& column) {
    constexpr std::array<std::byte, kAlignment> kZeros{};
    sections.push_back({writer.size(), column.all().size_bytes()});
    writer.append(std::as_bytes(column.all()));
    writer.append(std::span(kZeros).first(-writer.size() % kAlignment));
  });
  writer.flush();

  std::vector<std::byte> lists;
  for (const ByteSpan list : {std::as_bytes(std::span(writer.checksums())), std::as_bytes(std::span(sections))}) {
    lists.insert(lists.end(), list.begin(), list.end());
  }
  const Trailer trailer{
      .dataBytes = writer.size(), .sectionCount = sections.size(), .listsChecksum = checksumOf(lists, 0)};
  target.file().write(lists);
  target.file().write(std::as_bytes(std::span(&trailer, 1)));
  target.commit();
}

std::shared_ptr<const Trace> openStore(const Path& path) {
  const auto store = std::make_shared<const MappedStore>(path, IfDamaged::Remove);
  return std::make_shared<const Trace>(store->columns(), store, path.string());
}

std::shared_ptr<const Trace> openForeignStore(const Path& path, const Job& job) {
  const auto store = std::make_shared<const MappedStore>(path, IfDamaged::Keep);
  checkStructure(store->columns(), job);
  // Without its path, no summary beside it is read, since that would come from elsewhere too.
  return std::make_shared<const Trace>(store->columns(), store);
}

std::uint64_t fingerprintOfStore(const Path& path) { return MappedStore(path, IfDamaged::Keep).fingerprint(); }

}  // namespace warpline
