#include "tests/support/snapshots.h"

namespace warpline::test {
namespace {

std::string pickledText(const std::string& text) {
  return "\x8C" + std::string(1, static_cast<char>(text.size())) + text;
}

std::string pickledPair(const std::string& key, const std::string& text) {
  return pickledText(key) + pickledText(text);
}

std::string pickledPair(const std::string& key, std::int64_t number) {
  std::string bytes = pickledText(key) + "\x8A\x08";
  for (int i = 0; i < 8; ++i) bytes += static_cast<char>(number >> 8 * i);
  return bytes;
}

std::string pickledList(const std::string& key, const std::string& items) {
  return pickledText(key) + "](" + items + "e";
}

std::string pickledFrame(const std::string& file, int line) {
  return "}(" + pickledPair("name", "run") + pickledPair("filename", file) + pickledPair("line", line) + "u";
}

std::string pickledStack(int line, int moduleLine) {
  std::string frames = pickledFrame("??", 0) + pickledFrame("/src/Allocator.cpp", 7);
  if (moduleLine > 0)
    frames += pickledFrame("model.py", moduleLine) + pickledFrame("/site-packages/torch/nn/modules/module.py", 1750);
  return line > 0 ? frames + pickledFrame("train.py", line) : frames;
}

}  // namespace

void SnapshotWriter::record(const std::string& action, const std::string& key, std::int64_t place, const Piece& piece) {
  microseconds_ += 1000;
  history_ += "}(" + pickledPair("action", action) + pickledPair(key, place * kMiB) +
              pickledPair("size", piece.size * kMiB) + pickledPair("time_us", microseconds_) +
              pickledList("frames", piece.frames) + "u";
}

void SnapshotWriter::reserve(std::int64_t address, std::int64_t size, bool isExpandable) {
  record(isExpandable ? "segment_map" : "segment_alloc", "addr", address,
         segments_[address] = {size, "", isExpandable});
}

void SnapshotWriter::allocate(std::int64_t address, std::int64_t size, int line, int moduleLine) {
  record("alloc", "addr", address, blocks_[address] = {size, pickledStack(line, moduleLine)});
}

void SnapshotWriter::free(std::int64_t address) {
  for (const char* action : {"free_requested", "free_completed"}) record(action, "addr", address, blocks_.at(address));
  blocks_.erase(address);
}

void SnapshotWriter::runOut(std::int64_t size, std::int64_t deviceFree, int line) {
  record("oom", "device_free", deviceFree, {size, pickledStack(line, 0)});
}

std::string SnapshotWriter::pickle() const {
  std::string segments;
  for (const auto& [address, segment] : segments_) {
    std::string blocks;
    std::int64_t from = address;
    for (auto block = blocks_.lower_bound(address); block != blocks_.lower_bound(address + segment.size); ++block) {
      blocks += "}(" + pickledPair("size", (block->first - from) * kMiB) + pickledPair("state", "inactive") + "u}(" +
                pickledPair("size", block->second.size * kMiB) + pickledPair("state", "active_allocated") +
                pickledList("frames", block->second.frames) + "u";
      from = block->first + block->second.size;
    }
    segments += "}(" + pickledPair("device", 0) + pickledPair("address", address * kMiB) +
                pickledPair("total_size", segment.size * kMiB) + pickledText("is_expandable") +
                (segment.isExpandable ? "\x88" : "\x89") + pickledList("blocks", blocks) + "u";
  }
  return "\x80\x04}(" + pickledList("segments", segments) + pickledList("device_traces", "](" + history_ + "e") + "u.";
}

}  // namespace warpline::test
