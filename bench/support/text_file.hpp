// The one place that turns a file into lines, and a fault into a message with its file and line.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

namespace strew::bench {

struct input_error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The bytes of a file, unpacked if it is gzipped, whatever its name.
std::string read_bytes(const std::string& path);

// Takes UTF-8, any other superset of ASCII, and UTF-16 with a byte-order mark; lines end in LF, CRLF or CR.
// Copies share the text and move on their own, which serves to look ahead.
class text_file {
 public:
  text_file(std::string name, std::string bytes);

  // Moves to the next line that is not blank. False at the end.
  bool next();

  std::string_view line() const { return {text_->data() + begin_, end_ - begin_}; }
  std::int64_t line_number() const { return line_number_; }
  const std::string& name() const { return name_; }
  std::string place() const { return name_ + ":" + std::to_string(line_number_); }

  [[noreturn]] void fail(const std::string& cause) const { fail_at(line_number_, cause); }
  [[noreturn]] void fail_at(std::int64_t line_number, const std::string& cause) const;
  [[noreturn]] void fail_whole(const std::string& cause) const;

 private:
  std::string name_;
  std::shared_ptr<const std::string> text_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::size_t next_ = 0;
  std::int64_t line_number_ = 0;
};

}  // namespace strew::bench
