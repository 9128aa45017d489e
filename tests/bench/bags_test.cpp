#include "helpers.hpp"
#include "support/read_bags.hpp"

namespace strew::bench {
namespace {

graph bags_in(const std::string& text) { return read_bags(text_file("bags.txt", text)); }

TEST(bags, are_one_to_a_line_however_the_file_was_saved) {
  for (const char* text :
       {"7 2\n4\n", "# baskets\r\n7,2,\r\n\r\n4,,\r\n", "7\t2\n4", "7;2\n4\n", "Baskets, December 2024\n\n7 2 \n4\n",
        "item 1;item 2\n\"7\";\"2\"\n4;\n", "\xef\xbb\xbf```\n7.0,2.0\n4.0,\n```\n"}) {
    const graph bags = bags_in(text);
    EXPECT_EQ(bags.sources.ids, (ids{7, 2, 4})) << text;
    EXPECT_EQ(bags.targets.ids, (ids{0, 0, 1})) << text;
    EXPECT_EQ(bags.sources.group_count, 8) << text;
  }
}

TEST(bags, may_start_with_their_own_number) {
  const graph bags = bags_in("0 7 2\n1\n2 4\n");
  EXPECT_EQ(bags.sources.ids, (ids{7, 2, 4}));
  EXPECT_EQ(bags.targets.ids, (ids{0, 0, 2}));
  EXPECT_EQ(bags.notices.size(), 1U);
}

TEST(bags, have_numbers_in_any_order_where_a_tab_sets_them_off) {
  const graph bags = bags_in("9\t7 2\n3\n5\t4\n");
  EXPECT_EQ(bags.sources.ids, (ids{7, 2, 4}));
  EXPECT_EQ(bags.targets.ids, (ids{0, 0, 2}));
  EXPECT_TRUE(contains(bags.notices.at(0), "is taken as its bag's"));
  EXPECT_EQ(bags_in("9\t7 2\n5 4\n").sources.ids, (ids{9, 7, 2, 5, 4}));
  EXPECT_EQ(bags_in("9\t 7\n5\t 4\n").sources.ids, (ids{9, 7, 5, 4}));
}

TEST(bags, may_be_set_off_from_their_numbers_by_a_tab_or_a_colon) {
  for (const char* text : {"9\t7,2\n3\t\n5\t4\n", "9: 7 2\n3:\n5: 4\n", "user: items\n9:7, 2\n3\n5:4\n"}) {
    EXPECT_EQ(bags_in(text).sources.ids, (ids{7, 2, 4})) << text;
    EXPECT_EQ(bags_in(text).targets.ids, (ids{0, 0, 2})) << text;
  }
  const text_file thousands("bags.txt", "9\t1,234\n");
  EXPECT_TRUE(contains(error_of([&] { read_bags(thousands); }), "'1,234' is not an id"));
  EXPECT_EQ(read_bags(thousands, true).sources.ids, (ids{1, 234}));
}

TEST(bags, without_numbers_say_so_and_count_their_blank_lines) {
  const graph bags = bags_in("\n0 7 2\n\n\n1 4\n3 4 5\n\n");
  EXPECT_EQ(bags.sources.ids, (ids{0, 7, 2, 1, 4, 3, 4, 5}));
  EXPECT_TRUE(contains(bags.notices.at(0), "is taken as an id"));
  EXPECT_TRUE(contains(bags.notices.at(1), "between bags, 2 in all"));
}

TEST(bags, are_refused_if_nearly_all_first_numbers_differ_or_rise) {
  const auto error_with = [](int (*first)(int)) {
    std::string text;
    for (int bag = 0; bag < 40; ++bag) text += std::to_string(first(bag)) + " 5\n";
    return error_of([&] { bags_in(text); });
  };
  EXPECT_TRUE(contains(error_with([](int bag) { return 3 * (bag == 20 ? 19 : bag); }), "--bag-numbers yes"));
  EXPECT_TRUE(contains(error_with([](int bag) { return bag * 370 % 1010; }), "--bag-numbers yes"));
  EXPECT_TRUE(contains(error_with([](int bag) { return bag % 20 * 3; }), "--bag-numbers yes"));
  EXPECT_TRUE(contains(error_with([](int bag) { return bag * bag % 23; }), "nothing was thrown"));
}

TEST(bags, are_numbered_or_not_as_the_user_says) {
  EXPECT_EQ(read_bags(text_file("bags.txt", "0 7\n1 4\n"), false).sources.ids, (ids{0, 7, 1, 4}));
  EXPECT_EQ(read_bags(text_file("bags.txt", "9 7\n3 4\n"), true).sources.ids, (ids{7, 4}));
}

TEST(bags, whose_numbers_slip_are_refused_at_that_line) {
  std::string text;
  for (int bag = 0; bag < 30; ++bag) text += std::to_string(bag == 20 ? 2 : bag) + " 5\n";
  EXPECT_TRUE(
      contains(error_of([&] { bags_in(text); }), "bags.txt:21: the lines seem to start with their bags' numbers"));
}

TEST(bags, of_hashes_are_renumbered) {
  const graph bags = bags_in("9223372036854775807 7\n7\n");
  EXPECT_EQ(bags.sources.ids, (ids{1, 0, 0}));
  EXPECT_TRUE(contains(bags.notices.back(), "renumbered"));
}

TEST(bags, that_hold_anything_but_ids_are_refused_by_their_line) {
  for (const char* text :
       {"7 2\n4 -1\n", "7 2\n4 1,234\n", "7 2\n4 #DIV/0!\n", "7 2\n4 2.5\n", "ids\nNaN 4\n7 2\n", "7,2\n4,,5\n"}) {
    EXPECT_TRUE(contains(error_of([&] { bags_in(text); }), "bags.txt:2")) << text;
  }
  EXPECT_TRUE(contains(error_of([] { bags_in("# nothing\n"); }), "no ids"));
  EXPECT_TRUE(contains(error_of([] { bags_in("[7, 2]\n[4]\n"); }), "bags.txt:1: expected a bag of ids, but found '[7"));
  EXPECT_TRUE(contains(error_of([] { bags_in("%%MatrixMarket matrix\n2 2 1\n1 1\n"); }), "goes after --graph"));
}

}  // namespace
}  // namespace strew::bench
