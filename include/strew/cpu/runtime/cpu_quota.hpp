// The CPU time that Linux's control groups allow a process, as set by `docker run --cpus` or a limit in Kubernetes.
#pragma once

#include <cstdio>
#include <cstring>

#include "../base/target.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

class cpu_quota {
 public:
  static constexpr int unlimited = 1 << 30;

  /// The tightest quota of the process's groups and their ancestors, in CPUs, rounded up. `membership` has a line
  /// "number:controllers:path" for each hierarchy, and `mount` is where those are mounted.
  static int read(const char* membership = "/proc/self/cgroup", const char* mount = "/sys/fs/cgroup") {
    std::FILE* lines = std::fopen(membership, "re");
    if (lines == nullptr) return unlimited;
    int cpus = unlimited;
    for (char line[longest_path]; std::fgets(line, sizeof line, lines) != nullptr;) {
      line[std::strcspn(line, "\n")] = '\0';
      char* controllers = std::strchr(line, ':');
      char* group = controllers == nullptr ? nullptr : std::strchr(++controllers, ':');
      if (group == nullptr) continue;
      *group++ = '\0';
      const bool is_v2 = *controllers == '\0';
      if (!is_v2 && !names_cpu(controllers)) continue;
      // A container may have its own group mounted as the root, so that only the end of this walk exists.
      for (char* end = group + std::strlen(group); end != nullptr; end = std::strrchr(group, '/')) {
        *end = '\0';
        cpus = least(cpus, of_group(mount, group, is_v2));
      }
    }
    std::fclose(lines);
    return cpus;
  }

 private:
  static constexpr int longest_path = 1024;

  static bool names_cpu(const char* controllers) {
    for (const char* name = controllers; (name = std::strstr(name, "cpu")) != nullptr; name += 3) {
      if ((name == controllers || name[-1] == ',') && (name[3] == ',' || name[3] == '\0')) return true;
    }
    return false;
  }

  static int of_group(const char* mount, const char* group, bool is_v2) {
    long long quota = 0;  // Without a limit, version 1 has -1 and version 2 "max".
    long long period = 0;
    const auto scan = [&](const char* hierarchy, const char* name, long long* first, long long* second) {
      char path[longest_path];
      if (std::snprintf(path, sizeof path, "%s%s%s/%s", mount, hierarchy, group, name) >= longest_path) return false;
      std::FILE* file = std::fopen(path, "re");
      if (file == nullptr) return false;
      const int numbers = std::fscanf(file, "%lld %lld", first, second);
      std::fclose(file);
      return numbers > 0;
    };
    long long unused = 0;
    const bool is_set = is_v2 ? scan("", "cpu.max", &quota, &period)
                              : scan("/cpu", "cpu.cfs_quota_us", &quota, &unused) &&
                                    scan("/cpu", "cpu.cfs_period_us", &period, &unused);
    if (!is_set || quota <= 0 || period <= 0) return unlimited;
    return static_cast<int>(least<long long>((quota - 1) / period + 1, unlimited));
  }
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
