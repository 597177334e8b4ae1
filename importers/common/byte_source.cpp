#include "importers/common/byte_source.h"

#include <zlib.h>

#include <algorithm>
#include <array>

namespace warpline {

struct ByteSource::Inflater {
  z_stream stream{};
  std::array<char, std::size_t{1} << 16> input{};
  bool isBetweenMembers = false;
  bool isDone = false;

  Inflater() {
    constexpr int kGzipOnly = 16;
    if (inflateInit2(&stream, MAX_WBITS + kGzipOnly) != Z_OK) throw std::bad_alloc();
  }
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater() { inflateEnd(&stream); }
};

ByteSource::ByteSource(const Path& path) : file_(File::openToRead(path)), fileBytes_(file_.size()) {
  constexpr std::array<char, 2> kGzipMagic{'\x1F', '\x8B'};
  std::array<char, 2> start{};
  if (fileBytes_ > 0) File::openToRead(path).read(start);
  if (start == kGzipMagic) inflater_ = std::make_unique<Inflater>();
}

ByteSource::~ByteSource() = default;

double ByteSource::progress() const {
  return fileBytes_ == 0 ? 1 : static_cast<double>(consumed_) / static_cast<double>(fileBytes_);
}

void ByteSource::read(std::string& bytes, std::size_t size) {
  if (inflater_) return inflate(bytes, size);
  // A pipe has no size.
  if (fileBytes_ > 0) size = std::min<std::uint64_t>(size, fileBytes_ - std::min(consumed_.load(), fileBytes_));
  const std::size_t before = bytes.size();
  bytes.resize(before + size);
  const std::size_t count = file_.read({bytes.data() + before, size});
  bytes.resize(before + count);
  consumed_ += count;
}

void ByteSource::inflate(std::string& bytes, std::size_t size) {
  Inflater& state = *inflater_;
  z_stream& stream = state.stream;
  if (state.isDone) return;
  bytes.resize(bytes.size() + size);
  stream.next_out = reinterpret_cast<Bytef*>(bytes.data() + bytes.size() - size);
  stream.avail_out = static_cast<uInt>(size);
  while (stream.avail_out > 0 && !state.isDone) {
    if (stream.avail_in == 0) {
      stream.avail_in = static_cast<uInt>(file_.read(state.input));
      stream.next_in = reinterpret_cast<Bytef*>(state.input.data());
      consumed_ += stream.avail_in;
    }
    // Files may be concatenated, and a tape or a copy may pad the last one with zeros.
    if (state.isBetweenMembers && (stream.avail_in == 0 || *stream.next_in == 0)) {
      state.isDone = true;
      break;
    }
    const int status = ::inflate(&stream, Z_NO_FLUSH);
    state.isBetweenMembers = status == Z_STREAM_END;
    if (state.isBetweenMembers) {
      inflateReset(&stream);
    } else if (status != Z_OK) {
      problem_ = status == Z_BUF_ERROR ? Problem::CutShort : Problem::DamagedData;
      state.isDone = true;
    }
  }
  bytes.erase(bytes.size() - stream.avail_out);
}

}  // namespace warpline
