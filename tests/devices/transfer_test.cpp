#include "devices/transfer.h"

#include <atomic>
#include <future>
#include <thread>

#include "core/error.h"
#include "devices/multi_device_test.h"
#include "devices/peer_access.h"

namespace pulvinar::devices {
namespace {

using Ready = std::shared_ptr<const Event>;

Link::Arrival fulfil(std::future<Ready>& future) {
  const auto promise = std::make_shared<std::promise<Ready>>();
  future = promise->get_future();
  return [promise](const Ready& ready, const std::exception_ptr& failure) {
    failure ? promise->set_exception(failure) : promise->set_value(ready);
  };
}

using LinkTest = test::MultiDeviceTest;
ON_DEVICE_SETS(LinkTest, "cpu,cpu", "cpu,cuda:0", "cuda:0,cpu", "cuda:0,cuda:0", "cuda:0,cuda:1",
               "cuda:1,cuda:0");

TEST_P(LinkTest, TakesTheRouteThatThePairAllows) {
  const Route route = Link(device(0), device(1), policy()).route();
  if (policy() == RoutePolicy::always_staged || device(0).id().kind != device(1).id().kind) {
    EXPECT_EQ(route, Route::staged);
  } else if (device(0).id() == device(1).id()) {
    EXPECT_EQ(route, Route::direct);
  } else {
    EXPECT_EQ(route == Route::peer,
              check_peer_access(device(0), device(1)) == PeerAccess::verified);
  }
}

TEST_P(LinkTest, DeliversInOrderWithTheWorkAtBothEnds) {
  Link link(device(0), device(1), policy());
  for (const int count : {1, 1021, 1'000'003}) {
    const std::vector<float> values = ramp(count, count);
    const auto source = upload(0, values);
    std::future<Ready> ready;
    const auto copy = link.send(source, queue(0).record(), fulfil(ready));
    queue(1).wait_for(*ready.get());
    EXPECT_TRUE(download(1, copy) == values) << count;
  }
}

TEST_P(LinkTest, KeepsASourceThatTheSenderDrops) {
  constexpr int kCount = 50'000;
  Link link(device(0), device(1), policy());
  std::vector<std::future<Ready>> ready(16);
  std::vector<PlaneBatch<float>> copies;
  for (int i = 0; i < std::ssize(ready); ++i) {
    const auto source = upload(0, ramp(kCount, i));
    copies.push_back(link.send(source, queue(0).record(), fulfil(ready[i])));
  }
  for (int i = 0; i < std::ssize(ready); ++i) {
    queue(1).wait_for(*ready[i].get());
    EXPECT_TRUE(download(1, copies[i]) == ramp(kCount, i)) << i;
  }
}

TEST_P(LinkTest, EverySendFromManyThreadsArrivesOnceBeforeTheLinkEnds) {
  const auto source = upload(0, ramp(100, 0));
  queue(0).finish();
  std::atomic<int> arrived = 0;
  {
    Link link(device(0), device(1), policy());
    std::vector<std::jthread> senders(4);
    for (std::jthread& sender : senders) {
      sender = std::jthread([&] {
        for (int i = 0; i < 25; ++i) {
          link.send(source, nullptr, [&](const Ready& ready, auto) { arrived += ready ? 1 : 0; });
        }
      });
    }
  }
  EXPECT_EQ(arrived, 100);
}

TEST_P(LinkTest, AnArrivalMaySendAgain) {
  const auto source = upload(0, ramp(9, 0));
  queue(0).finish();
  Link link(device(0), device(1), policy());
  std::future<Ready> ready;
  link.send(source, nullptr, [&, second = fulfil(ready)](const auto&, const auto&) {
    link.send(source, nullptr, second);
  });
  EXPECT_NE(ready.get(), nullptr);
}

struct PatternTest : test::MultiDeviceTest {};
INSTANTIATE_TEST_SUITE_P(On, PatternTest,
                         testing::Combine(testing::Values("cpu,cpu", "cuda:0,cuda:0"),
                                          testing::Values(RoutePolicy::fastest)),
                         test::MultiDeviceTest::name);

TEST_P(PatternTest, ArrivesWithinOnePieceOfHardware) {
  EXPECT_TRUE(delivers_pattern(device(0), device(1)));
}

/// A CPU whose queues copy nothing, and either keep quiet about it or throw.
class BrokenDevice final : public Device {
 public:
  explicit BrokenDevice(bool silent) : silent_(silent) {}

  [[nodiscard]] DeviceId id() const override { return {}; }
  [[nodiscard]] std::string name() const override { return "broken"; }
  BufferPool& memory() override { return real_->memory(); }
  BufferPool& staging() override { return real_->staging(); }
  BufferPool make_private_pool() override { return real_->make_private_pool(); }
  std::unique_ptr<Queue> make_queue() override { return std::make_unique<BrokenQueue>(*this); }

 private:
  struct BrokenQueue final : Queue {
    explicit BrokenQueue(BrokenDevice& device) : owner(device) {}
    [[nodiscard]] Device& device() const override { return owner; }
    void copy(void*, const void*, std::size_t) override {
      if (!owner.silent_) throw DeviceError("broken");
    }
    void copy_rows(void*, std::size_t, const void*, std::size_t, std::size_t, int) override {}
    Ready record() override { return owner.real_->make_queue()->record(); }
    void wait_for(const Event&) override {}
    void notify(Callback callback) override { callback(nullptr); }
    void finish() override {}
    [[nodiscard]] void* native_handle() const override { return nullptr; }
    BrokenDevice& owner;
  };

  bool silent_;
  std::shared_ptr<Device> real_ = open_device({});
};

TEST(PeerAccess, ThePatternExposesACopyThatOnlyClaimsSuccess) {
  BrokenDevice silent(true);
  EXPECT_FALSE(delivers_pattern(*open_device({}), silent));
}

TEST(Link, AFailureGoesToTheArrival) {
  const auto cpu = open_device({});
  BrokenDevice broken(false);
  Link link(*cpu, broken);
  std::future<Ready> ready;
  link.send(PlaneBatch<float>(cpu->memory(), {2, 2}, 1), nullptr, fulfil(ready));
  EXPECT_THROW(ready.get(), DeviceError);
}

}  // namespace
}  // namespace pulvinar::devices
