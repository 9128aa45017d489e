#include "support/text_file.hpp"

#include <string>

#include "helpers.hpp"
#include "support/fields.hpp"

namespace strew::bench {
namespace {

using namespace std::string_literals;

// printf '0 1\n1 2\n' | gzip -n
const std::string gzipped =
    "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03\x33\x50\x30\xe4\x32\x54\x30\xe2\x02\x00\x6a\x1d\xbb\xd7\x08\x00\x00\x00"s;

std::string numbered_lines(const std::string& bytes) {
  text_file file("f", bytes);
  std::string result;
  while (file.next()) result.append(std::to_string(file.line_number())).append("=").append(file.line()).append(";");
  return result;
}

TEST(text_file, counts_blank_lines_under_every_line_ending) {
  for (const char* bytes : {"a\n \nb\n", "a\r\n\t\r\nb\r\n", "a\r\rb", "a\r\n\nb\n\n\x1a"}) {
    EXPECT_EQ(numbered_lines(bytes), "1=a;3=b;");
  }
}

TEST(text_file, follows_a_byte_order_mark) {
  EXPECT_EQ(numbered_lines("\xef\xbb\xbf"
                           "1 2"),
            "1=1 2;");
  EXPECT_EQ(numbered_lines("\xff\xfe"
                           "1\0\n\0"
                           "2\0"s),
            "1=1;2=2;");
  EXPECT_EQ(numbered_lines("\xfe\xff\0"
                           "1\0\n\0"
                           "2"s),
            "1=1;2=2;");
  EXPECT_EQ(numbered_lines("\xff\xfe\x31\x01"s), "1=?;") << "U+0131 is no digit, though its low byte is";
}

TEST(text_file, refuses_what_is_not_text) {
  EXPECT_TRUE(contains(error_of([] { numbered_lines("PK\3\4\0\0"s); }), "f: the file is not text"));
  EXPECT_TRUE(contains(error_of([] {
                         numbered_lines(
                             "\xff\xfe"
                             "1");
                       }),
                       "f: the UTF-16 text is cut short"));
}

TEST(excerpt, ends_with_a_whole_character) {
  const std::string euro = "\xe2\x82\xac";
  const std::string start(57, 'a');
  EXPECT_EQ(excerpt(start + euro), "'" + start + euro + "'");
  EXPECT_EQ(excerpt(start + euro + euro), "'" + start + euro + "...'");
  EXPECT_EQ(excerpt(start + "b" + euro), "'" + start + "b...'");
}

TEST(read_bytes, reads_a_file_of_many_chunks) {
  const std::string bytes = std::string(200'000, 'x') + "end";
  EXPECT_EQ(read_bytes(temporary_file("long.txt", bytes).path()), bytes);
}

TEST(read_bytes, names_a_missing_file_and_a_directory) {
  EXPECT_EQ(error_of([] { read_bytes("no/such.txt"); }), "no/such.txt: No such file or directory");
  EXPECT_EQ(error_of([] { read_bytes("."); }), ".: Is a directory");
}

#ifdef STREW_BENCH_HAS_ZLIB
TEST(read_bytes, unpacks_gzip_whatever_the_name) {
  EXPECT_EQ(read_bytes(temporary_file("edges.txt", gzipped).path()), "0 1\n1 2\n");
  EXPECT_EQ(read_bytes(temporary_file("twice.gz", gzipped + gzipped).path()), "0 1\n1 2\n0 1\n1 2\n");
}

TEST(read_bytes, refuses_broken_gzip) {
  const temporary_file cut("cut.gz", gzipped.substr(0, gzipped.size() - 4));
  EXPECT_EQ(error_of([&] { read_bytes(cut.path()); }), cut.path() + ": the gzip data is cut short");
  std::string flipped = gzipped;
  flipped[flipped.size() - 6] ^= 1;
  const temporary_file damaged("damaged.gz", flipped);
  EXPECT_EQ(error_of([&] { read_bytes(damaged.path()); }), damaged.path() + ": the gzip data is damaged");
}
#else
TEST(read_bytes, says_that_gzip_needs_zlib) {
  const temporary_file file("edges.gz", gzipped);
  EXPECT_TRUE(contains(error_of([&] { read_bytes(file.path()); }), "gzipped, and this build has no zlib; gunzip it"));
}
#endif

}  // namespace
}  // namespace strew::bench
