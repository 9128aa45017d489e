#include "support/text_file.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <utility>

#ifdef STREW_BENCH_HAS_ZLIB
#include <zlib.h>
#endif

#include "support/fields.hpp"
#include "support/memory.hpp"

namespace strew::bench {
namespace {

constexpr std::size_t chunk_bytes = 1 << 16;

// Appends chunks from `read(buffer)`, which returns their sizes, until one is empty.
template <class Read>
std::string read_chunks(const std::string& path, Read read) {
  std::string bytes;
  std::string chunk(chunk_bytes, '\0');
  while (const std::size_t size = read(chunk.data())) {
    // Growing holds the old buffer beside one of twice its size.
    if (bytes.size() + size > bytes.capacity())
      require_memory(3 * static_cast<double>(bytes.size()), "reading " + path);
    bytes.append(chunk, 0, size);
  }
  return bytes;
}

[[noreturn]] void fail_with_errno(const std::string& path) { throw input_error(path + ": " + std::strerror(errno)); }

// Only ASCII matters to the readers, so any other character becomes a question mark.
std::string narrowed_utf16(std::string_view bytes, bool big_endian) {
  std::string text;
  for (std::size_t i = 0; i + 1 < bytes.size(); i += 2) {
    const char high = bytes[big_endian ? i : i + 1];
    const char low = bytes[big_endian ? i + 1 : i];
    text += high == 0 && static_cast<unsigned char>(low) < 0x80 ? low : '?';
  }
  return text;
}

}  // namespace

#ifdef STREW_BENCH_HAS_ZLIB
std::string read_bytes(const std::string& path) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);  // reads plain files too
  if (!file) fail_with_errno(path);
  return read_chunks(path, [&](char* buffer) {
    const int size = gzread(file.get(), buffer, chunk_bytes);
    int status = Z_OK;
    gzerror(file.get(), &status);
    if (status == Z_ERRNO) fail_with_errno(path);
    if (status != Z_OK)
      throw input_error(path + ": the gzip data is " + (status == Z_BUF_ERROR ? "cut short" : "damaged"));
    return static_cast<std::size_t>(size);
  });
}
#else
std::string read_bytes(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (!file) fail_with_errno(path);
  std::string bytes = read_chunks(path, [&](char* buffer) {
    const std::size_t size = std::fread(buffer, 1, chunk_bytes, file.get());
    if (std::ferror(file.get())) fail_with_errno(path);
    return size;
  });
  if (starts_with(bytes, "\x1f\x8b")) {
    throw input_error(path + ": the file is gzipped, and this build has no zlib; gunzip it, or rebuild with zlib");
  }
  return bytes;
}
#endif

text_file::text_file(std::string name, std::string bytes) : name_(std::move(name)) {
  if (starts_with(bytes, "\xef\xbb\xbf")) {
    bytes.erase(0, 3);
  } else if (starts_with(bytes, "\xff\xfe") || starts_with(bytes, "\xfe\xff")) {
    if (bytes.size() % 2 != 0) fail_whole("the UTF-16 text is cut short");
    bytes = narrowed_utf16(std::string_view{bytes}.substr(2), bytes[0] == '\xfe');
  }
  if (!bytes.empty() && bytes.back() == '\x1a') bytes.pop_back();  // DOS's end-of-file mark
  if (bytes.find('\0') != std::string::npos) {
    fail_whole(
        "the file is not text; unpack it if it is an archive, and save it as UTF-8 if it is in another encoding");
  }
  text_ = std::make_shared<const std::string>(std::move(bytes));
}

bool text_file::next() {
  const std::string& text = *text_;
  while (next_ < text.size()) {
    begin_ = end_ = next_;
    while (end_ < text.size() && text[end_] != '\n' && text[end_] != '\r') ++end_;
    next_ = end_ + (text.compare(end_, 2, "\r\n") == 0 ? 2 : 1);
    ++line_number_;
    if (!trimmed(line()).empty()) return true;
  }
  return false;
}

void text_file::fail_at(std::int64_t line_number, const std::string& cause) const {
  throw input_error(name_ + ":" + std::to_string(line_number) + ": " + cause);
}

void text_file::fail_whole(const std::string& cause) const { throw input_error(name_ + ": " + cause); }

}  // namespace strew::bench
