#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <vector>

#include "devices/device.h"
#include "devices/plane_batch.h"

namespace pulvinar::test {

/// "cuda", and each of the CPU's instruction sets.
std::vector<std::string> backends();

/// "cuda", and the CPU's best instruction set.
std::vector<std::string> best_backends();

/// Runs a test on every back end, and skips it on CUDA where there is no GPU.
class BackendTest : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;
  void TearDown() override;

  devices::Device& device() { return *device_; }
  devices::Queue& queue() { return *queue_; }

  template <class T>
  devices::PlaneBatch<T> upload(const std::vector<T>& values, Size size) {
    devices::PlaneBatch<T> batch(device().memory(), size, values.size() / size.area());
    queue().copy(batch.data(), values.data(), batch.bytes());
    queue().finish();
    return batch;
  }

  template <class T>
  std::vector<T> download(const devices::PlaneBatch<T>& batch) {
    std::vector<T> values(batch.size().area() * batch.count());
    queue().copy(values.data(), batch.data(), batch.bytes());
    queue().finish();
    return values;
  }

  /// Planes full of NaN, which shows what a kernel leaves unwritten.
  devices::PlaneBatch<float> poisoned(Size size, int count);

 private:
  std::shared_ptr<devices::Device> device_;
  std::unique_ptr<devices::Queue> queue_;
};

}  // namespace pulvinar::test

#define ON_EVERY_BACKEND(suite)                                                      \
  INSTANTIATE_TEST_SUITE_P(On, suite, testing::ValuesIn(pulvinar::test::backends()), \
                           [](const auto& backend) { return backend.param; })
