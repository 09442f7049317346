#include "support/backend_test.h"

#include <limits>

#include "devices/discovery.h"
#include "kernels/cpu/vector_targets.h"

namespace pulvinar::test {

std::vector<std::string> backends() {
  std::vector<std::string> names = kernels::cpu::vector_targets();
  names.emplace_back("cuda");
  return names;
}

std::vector<std::string> best_backends() {
  return {backends().front(), "cuda"};
}

void BackendTest::SetUp() {
  if (GetParam() == "cuda") {
    const std::string problem = devices::list_gpus().problem;
    if (!problem.empty()) GTEST_SKIP() << problem;
    device_ = devices::open_device({devices::DeviceKind::cuda, 0});
  } else {
    kernels::cpu::use_vector_target(GetParam());
    device_ = devices::open_device({devices::DeviceKind::cpu, 0});
  }
  queue_ = device_->make_queue();
}

void BackendTest::TearDown() {
  kernels::cpu::use_vector_target("");
}

devices::PlaneBatch<float> BackendTest::poisoned(Size size, int count) {
  return upload(std::vector(size.area() * count, std::numeric_limits<float>::quiet_NaN()), size);
}

}  // namespace pulvinar::test
