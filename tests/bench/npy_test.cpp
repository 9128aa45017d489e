#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>

#include "helpers.hpp"
#include "support/read_bags.hpp"
#include "support/read_graph.hpp"

namespace strew::bench {
namespace {

using namespace std::string_literals;

std::string npy_file(const std::string& header, const std::string& data) {
  return "\x93NUMPY\1\0"s + static_cast<char>(header.size() % 256) + static_cast<char>(header.size() / 256) + header +
         data;
}

std::string npy(const std::string& type, const std::string& shape, const std::string& data, bool fortran = false) {
  return npy_file(
      "{'descr': '" + type + "', 'fortran_order': " + (fortran ? "True" : "False") + ", 'shape': " + shape + ", }\n",
      data);
}

TEST(npy, a_vector_is_an_index_of_any_integer_type) {
  for (const std::string& bytes : {
           npy("|u1", "(2,)", "\xc8\1"),
           npy("<i2", "(2L,)", "\xc8\0\1\0"s),
           npy(">u4", "(2, 1)", "\0\0\0\xc8\0\0\0\1"s),
           npy("<i8", "(1, 2)", "\xc8\0\0\0\0\0\0\0\1\0\0\0\0\0\0\0"s),
           "\x93NUMPY\3\0\x32\0\0\0{\"shape\":(2,),\"fortran_order\":False,\"descr\":\"|u1\"}\xc8\1"s,
       }) {
    const graph index = parse_graph("a.npy", bytes);
    EXPECT_EQ(index.targets.ids, (ids{200, 1}));
    EXPECT_EQ(index.targets.group_count, 201);
    EXPECT_FALSE(index.has_sources);
  }
}

TEST(npy, a_type_may_be_spelt_in_any_way_that_numpy_reads) {
  const auto expect_read = [](auto zero, std::initializer_list<const char*> types) {
    using T = decltype(zero);
    const auto file_of = [](const char* type, T first) {
      const T stored[] = {first, 1};
      return npy(type, "(2,)", std::string(reinterpret_cast<const char*>(stored), sizeof stored));
    };
    for (const char* type : types) {
      SCOPED_TRACE(type);
      EXPECT_EQ(parse_graph("a.npy", file_of(type, 100)).targets.ids, (ids{100, 1}));
      const std::string of_all_ones = error_of([&] { parse_graph("a.npy", file_of(type, static_cast<T>(-1))); });
      EXPECT_EQ(static_cast<bool>(contains(of_all_ones, "is negative")), std::is_signed_v<T>);
    }
  };
  expect_read(std::int64_t{}, {"=i8", "i8", "|i8", "q", "=q", "int64", "longlong"});
  expect_read(std::uint64_t{}, {"=u8", "u8", "Q", "uint64"});
  expect_read(std::intptr_t{}, {"p", "n", "int", "intp", "int_"});
  expect_read(0L, {"l", "long"});
  expect_read(0, {"i4", "i", "intc", "int32"});
  expect_read(0U, {"I", "uintc", "uint32"});
  expect_read(std::uint16_t{}, {"=u2", "|H", "ushort"});
  expect_read(std::int8_t{}, {"i1", "b", "byte", "int8"});
  expect_read(std::uint8_t{}, {"u1", "B", "ubyte", "uint8"});
  EXPECT_EQ(parse_graph("a.npy", npy(">h", "(2,)", "\0\2\0\1"s)).targets.ids, (ids{2, 1}));
  const std::string of_python_2 = npy_file("{u'descr': u'|u1', u'fortran_order': False, u'shape': (2L,)}", "\2\1");
  EXPECT_EQ(parse_graph("a.npy", of_python_2).targets.ids, (ids{2, 1}));
}

TEST(npy, edges_run_along_the_long_axis_in_either_order) {
  for (const std::string& bytes :
       {npy("|i1", "(2, 3)", "\0\2\2\1\0\3"s), npy("|i1", "(2, 3)", "\0\1\2\0\2\3"s, true),
        npy("|i1", "(3, 2)", "\0\1\2\0\2\3"s), npy("|i1", "(3, 2)", "\0\2\2\1\0\3"s, true)}) {
    const graph edges = parse_graph("a.npy", bytes);
    EXPECT_EQ(edges.sources.ids, (ids{0, 2, 2}));
    EXPECT_EQ(edges.targets.ids, (ids{1, 0, 3}));
    EXPECT_EQ(edges.targets.group_count, 4);
  }
}

TEST(npy, a_matrix_has_edges_in_the_given_columns_or_a_bag_in_each_row) {
  const std::string bytes = npy("|u1", "(3, 3)", "\0\7\1\1\7\2\2\7\0"s);
  EXPECT_EQ(parse_graph("a.npy", bytes, edge_columns{2, 0}).sources.ids, (ids{1, 2, 0}));
  EXPECT_TRUE(contains(error_of([&] { parse_graph("a.npy", bytes, edge_columns{0, 3}); }), "has no column 4"));
  const graph bags = parse_bags("a.npy", bytes);
  EXPECT_EQ(bags.sources.ids, (ids{0, 7, 1, 1, 7, 2, 2, 7, 0}));
  EXPECT_EQ(bags.targets.ids, (ids{0, 0, 0, 1, 1, 1, 2, 2, 2}));
  EXPECT_TRUE(contains(error_of([] { parse_bags("a.npy", npy("|u1", "(1,)", "\1")); }), "a bag in each row"));
}

TEST(npy, an_index_of_hashes_is_renumbered) {
  const graph index = parse_graph("a.npy", npy("<u4", "(2,)", "\xff\xff\xff\xff\7\0\0\0"s));
  EXPECT_EQ(index.targets.ids, (ids{1, 0}));
  EXPECT_TRUE(contains(index.notices.back(), "sparse (2 from 7 to 4294967295)"));
}

TEST(npy, names_the_cause_of_a_fault) {
  const std::pair<std::string, const char*> faults[] = {
      {"\x93NUMPY\1", "the file ends within its header"},
      {"\x93NUMPY\2\0\xff\xff\xff\xff{"s, "the file ends within its header"},
      {"\x93NUMPY\4\0\0\0"s, "version 4"},
      {npy("<f4", "(1,)", "abcd"), "an array of floats ('<f4') holds nothing that could be an index"},
      {npy("float32", "(1,)", "abcd"), "an array of floats ('float32')"},
      {npy("b1", "(1,)", "a"), "an array of booleans"},
      {npy("=", "(1,)", "a"), "the header has no valid 'descr'"},
      {npy("|O", "(1,)", "abcd"), "an array of Python objects"},
      {npy_file("{'descr': [('u', '<i8')]}", ""), "an array of records"},
      {npy_file("{'descr':", ""), "the header has no valid 'descr'"},
      {npy("<i3", "(1,)", "abc"), "the header has no valid 'descr'"},
      {npy_file("{'descr': '|u1', 'shape': (1,)}", "a"), "the header has no valid 'fortran_order'"},
      {npy("|u1", "(-1,)", ""), "the header has no valid 'shape'"},
      {npy("|u1", "(2, 0)", ""), "an array of shape (2, 0) is empty"},
      {npy("|u1", "(3,)", "ab"), "an array of shape (3,) takes 3 bytes, but 2 follow"},
      {npy("|u1", "(1,)", "ab"), "an array of shape (1,) takes 1 bytes, but 2 follow"},
      {npy("|u1", "(4294967296, 4294967296)", ""), "an array of shape (4294967296, 4294967296) would take"},
      {npy("<i2", "(2,)", "\1\0\xff\xff"s), "element 1 (from 0, in row-major order) is negative"},
      {npy(">u8", "()", "\x80\0\0\0\0\0\0\0"s), "element 0 (from 0, in row-major order) is 9223372036854775808"},
      {npy("|u1", "(2, 2)", "abcd"), "an array of shape (2, 2) could have an edge in each row or in each column"},
      {npy("|u1", "(3, 3)", "abcdefghi"), "an array of shape (3, 3) has several readings"},
  };
  for (const auto& fault : faults) {
    EXPECT_TRUE(contains(error_of([&] { parse_graph("a.npy", fault.first); }), "a.npy: "s + fault.second));
  }
}

}  // namespace
}  // namespace strew::bench
