#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "devices/discovery.h"
#include "devices/plane_batch.h"
#include "devices/transfer.h"

namespace pulvinar::test {

/// Runs a test on a list of devices, and skips it where this machine lacks one of them.
class MultiDeviceTest
    : public testing::TestWithParam<std::tuple<std::string, devices::RoutePolicy>> {
 public:
  static std::string name(const testing::TestParamInfo<ParamType>& info) {
    auto [list, policy] = info.param;
    std::erase(list, ':');
    std::ranges::replace(list, ',', '_');
    return policy == devices::RoutePolicy::fastest ? list : list + "_staged";
  }

 protected:
  void SetUp() override {
    const auto ids = devices::parse_device_list(std::get<0>(GetParam()));
    for (const devices::DeviceId id : ids) {
      if (id.kind != devices::DeviceKind::cuda) continue;
      const devices::GpuInventory inventory = devices::list_gpus();
      if (!inventory.problem.empty()) GTEST_SKIP() << inventory.problem;
      if (id.ordinal >= std::ssize(inventory.gpus)) GTEST_SKIP() << "no " << to_string(id);
    }
    devices_ = devices::open_devices(ids).devices;
    for (const auto& device : devices_) {
      ranks_.push_back(queues_.emplace_back(device->make_queue()).get());
    }
  }

  static devices::RoutePolicy policy() { return std::get<1>(GetParam()); }
  [[nodiscard]] int size() const { return static_cast<int>(ranks_.size()); }
  [[nodiscard]] const std::vector<devices::Queue*>& ranks() const { return ranks_; }
  devices::Queue& queue(int rank) { return *ranks_[rank]; }
  devices::Device& device(int rank) { return *devices_[rank]; }

  /// Only enqueues the copy, so that whatever fails to wait for it reads something else.
  void write(int rank, const devices::PlaneBatch<float>& target, const std::vector<float>& values) {
    const devices::PlaneBatch<float> staging(device(rank).staging(), target.size(), 1);
    std::ranges::copy(values, staging.data());
    queue(rank).copy(target.data(), staging.data(), target.bytes());
    queue(rank).notify([staging](const std::exception_ptr&) {});
  }

  devices::PlaneBatch<float> upload(int rank, const std::vector<float>& values) {
    devices::PlaneBatch<float> batch(device(rank).memory(), {static_cast<int>(values.size()), 1},
                                     1);
    write(rank, batch, values);
    return batch;
  }

  std::vector<float> download(int rank, const devices::PlaneBatch<float>& batch) {
    std::vector<float> values(batch.size().area());
    queue(rank).copy(values.data(), batch.data(), batch.bytes());
    queue(rank).finish();
    return values;
  }

  /// Whole numbers, whose sums are exact.
  static std::vector<float> ramp(int count, int first) {
    std::vector<float> values(count);
    for (int i = 0; i < count; ++i) values[i] = static_cast<float>(first + i);
    return values;
  }

 private:
  std::vector<std::shared_ptr<devices::Device>> devices_;
  std::vector<std::unique_ptr<devices::Queue>> queues_;
  std::vector<devices::Queue*> ranks_;
};

}  // namespace pulvinar::test

#define ON_DEVICE_SETS(suite, ...)                                                      \
  INSTANTIATE_TEST_SUITE_P(                                                             \
      On, suite,                                                                        \
      testing::Combine(testing::Values(__VA_ARGS__),                                    \
                       testing::Values(pulvinar::devices::RoutePolicy::fastest,         \
                                       pulvinar::devices::RoutePolicy::always_staged)), \
      pulvinar::test::MultiDeviceTest::name)
