#pragma once

#include "support/direct_test.hpp"

namespace strew_test {

// For tests that choose their own policies. Skips without a device.
class device_test : public testing::Test {
 protected:
  void SetUp() override {
    if (const std::string reason = device().unavailable(); !reason.empty()) GTEST_SKIP() << reason;
  }

  // No call may leave an error behind, whatever it threw.
  void TearDown() override {
    if (IsSkipped()) return;
    EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
    EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  }

  static const backend& device() { return *backends()[0]; }
  static cudaStream_t stream() { return cuda_backend::side_stream(); }
  static void wait() { require(cudaStreamSynchronize(stream())); }

  template <class T>
  static buffer<T> place(const std::vector<T>& values) {
    return {device(), values};
  }

  template <class Call>
  static testing::AssertionResult throws_cuda_error(const Call& call, cudaError_t code, const std::string& fragment) {
    try {
      call();
    } catch (const strew::cuda_error& error) {
      if (error.code() == code && std::string(error.what()).find(fragment) != std::string::npos) {
        return testing::AssertionSuccess();
      }
      return testing::AssertionFailure() << "it threw " << cudaGetErrorName(error.code()) << ": " << error.what();
    }
    return testing::AssertionFailure() << "it threw nothing";
  }
};

}  // namespace strew_test
