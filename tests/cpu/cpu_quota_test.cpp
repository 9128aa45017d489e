// The reader of CPU quotas, on folders laid out as Linux lays out its control groups.

#include "strew/cpu/runtime/cpu_quota.hpp"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <string>

namespace strew_test {
namespace {

class cpu_quota : public testing::Test {
 protected:
  static constexpr int unlimited = strew::detail::cpu::cpu_quota::unlimited;

  void TearDown() override { std::filesystem::remove_all(root_); }

  void write(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories((root_ / name).parent_path());
    std::ofstream(root_ / name) << text << '\n';
  }

  int cpus_of(const std::string& membership) const {
    write("membership", membership);
    return strew::detail::cpu::cpu_quota::read((root_ / "membership").c_str(), root_.c_str());
  }

 private:
  std::filesystem::path root_ = testing::TempDir() + "strew_cgroup_" + std::to_string(std::random_device()());
};

TEST_F(cpu_quota, is_rounded_up_to_whole_cpus) {
  for (const auto& [limit, cpus] : {std::pair{"200000 100000", 2}, {"250000 100000", 3}, {"1000 100000", 1}}) {
    write("cpu.max", limit);
    EXPECT_EQ(cpus_of("0::/"), cpus) << limit;
  }
}

TEST_F(cpu_quota, is_the_tightest_of_a_group_and_its_ancestors) {
  write("pods/cpu.max", "800000 100000");
  write("pods/a:b/cpu.max", "150000 50000");
  write("pods/a:b/worker/cpu.max", "max 100000");
  write("pods/other/cpu.max", "100000 100000");
  EXPECT_EQ(cpus_of("0::/pods/a:b/worker"), 3);
  EXPECT_EQ(cpus_of("0::/pods"), 8);
}

TEST_F(cpu_quota, of_version_1_belongs_to_the_cpu_controller) {
  for (const auto& [group, quota] : {std::pair{"", "-1"}, {"job/", "400000"}, {"other/", "100000"}}) {
    write(std::string("cpu/") + group + "cpu.cfs_quota_us", quota);
    write(std::string("cpu/") + group + "cpu.cfs_period_us", "100000");
  }
  EXPECT_EQ(cpus_of("3:cpuset:/other\n2:cpuacct:/other\n1:cpu:/job\n0::/"), 4);
  EXPECT_EQ(cpus_of("4:cpuacct,cpu:/job"), 4);
  EXPECT_EQ(cpus_of("4:cpu,cpuacct:/"), unlimited);
}

TEST_F(cpu_quota, of_a_container_is_at_the_root_of_its_mount) {
  write("cpu/cpu.cfs_quota_us", "200000");
  write("cpu/cpu.cfs_period_us", "100000");
  EXPECT_EQ(cpus_of("4:cpu,cpuacct:/docker/0123abcd"), 2);
}

TEST_F(cpu_quota, that_cannot_be_read_limits_nothing) {
  for (const char* limit : {"max 100000", "", "100000", "100000 0", "9223372036854775807 1"}) {
    write("cpu.max", limit);
    EXPECT_EQ(cpus_of("0::/"), unlimited) << limit;
  }
  EXPECT_EQ(cpus_of("no colon\n1:one\n0::/" + std::string(5000, 'x')), unlimited);
  EXPECT_EQ(strew::detail::cpu::cpu_quota::read("/no/such/file"), unlimited);
}

}  // namespace
}  // namespace strew_test
