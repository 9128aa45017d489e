#pragma once

#include <memory>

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
    EXPECT_NO_THROW(strew::cuda::synchronize());
    EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  }

  static const backend& device() { return *backends()[0]; }
  static cudaStream_t stream() { return cuda_backend::side_stream(); }
  static void wait() { require(cudaStreamSynchronize(stream())); }

  template <class T>
  static buffer<T> place(const std::vector<T>& values) {
    return {device(), values};
  }

  using graph = std::shared_ptr<CUgraphExec_st>;

  // Capturing fails if a call waits, or uses the default stream, and work elsewhere would be missing from a replay.
  template <class Calls>
  static graph capture(const Calls& calls) {
    cudaGraph_t recorded = nullptr;
    cudaGraphExec_t runnable = nullptr;
    require(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeGlobal));
    calls();
    require(cudaStreamEndCapture(stream(), &recorded));
    require(cudaGraphInstantiateWithFlags(&runnable, recorded, 0));
    require(cudaGraphDestroy(recorded));
    return {runnable, cudaGraphExecDestroy};
  }

  static void replay(const graph& runnable) {
    require(cudaGraphLaunch(runnable.get(), stream()));
    wait();
  }

  template <class T>
  static void assign(const buffer<T>& target, const std::vector<T>& values) {
    device().upload(target.data(), values.data(), values.size() * sizeof(T));
  }

  static bool reaches_pageable_memory() {
    int reaches = 0;
    require(cudaDeviceGetAttribute(&reaches, cudaDevAttrPageableMemoryAccess, 0));
    return reaches != 0;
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

  template <class Call>
  static testing::AssertionResult refuses_host_memory(const std::string& argument, const Call& call) {
    return throws_cuda_error(call, cudaErrorInvalidDevicePointer, argument + " is in host memory");
  }
};

}  // namespace strew_test
