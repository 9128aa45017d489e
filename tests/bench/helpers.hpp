#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <exception>
#include <fstream>
#include <string>
#include <vector>

namespace strew::bench {

using ids = std::vector<std::int64_t>;

inline testing::AssertionResult contains(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos)
    return testing::AssertionSuccess() << "found \"" << part << "\" in " << text;
  return testing::AssertionFailure() << "no \"" << part << "\" in:\n" << text;
}

template <class Body>
std::string error_of(Body body) {
  try {
    body();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "(nothing was thrown)";
}

// Lasts as long as the object.
class temporary_file {
 public:
  temporary_file(const std::string& name, const std::string& bytes)
      : path_(testing::TempDir() + "strew-" + std::to_string(getpid()) + "-" + name) {
    std::ofstream(path_, std::ios::binary) << bytes;
  }
  temporary_file(const temporary_file&) = delete;
  temporary_file& operator=(const temporary_file&) = delete;
  ~temporary_file() { std::remove(path_.c_str()); }

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace strew::bench
