// The main() of the test programs. It exits with 77, which ctest takes for a skip, if all the chosen cases skipped.

#include <gtest/gtest.h>

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  if (RUN_ALL_TESTS() != 0) return 1;
  const testing::UnitTest& cases = *testing::UnitTest::GetInstance();
  return cases.skipped_test_count() > 0 && cases.successful_test_count() == 0 ? 77 : 0;
}
