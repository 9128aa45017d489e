#include "helpers.hpp"
#include "support/read_bags.hpp"

namespace strew::bench {
namespace {

graph bags_in(const std::string& text) { return read_bags(text_file("bags.txt", text)); }

TEST(bags, are_one_to_a_line_however_the_file_was_saved) {
  for (const char* text : {"7 2\n4\n", "# baskets\r\n7,2,\r\n\r\n4,,\r\n", "7\t2\n4", "7;2\n4\n"}) {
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

TEST(bags, that_hold_anything_but_ids_are_refused_by_their_line) {
  for (const char* text : {"7 2\n4 -1\n", "7 2\n4 1,234\n", "7 2\n4 #DIV/0!\n", "7 2\n4 2.5\n"}) {
    EXPECT_TRUE(contains(error_of([&] { bags_in(text); }), "bags.txt:2")) << text;
  }
  EXPECT_TRUE(contains(error_of([] { bags_in("# nothing\n"); }), "no ids"));
}

}  // namespace
}  // namespace strew::bench
