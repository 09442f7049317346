#include "devices/collective.h"

#include <gmock/gmock.h>

#include "core/error.h"
#include "devices/multi_device_test.h"

namespace pulvinar::devices {
namespace {

using Batches = std::vector<PlaneBatch<float>>;

constexpr int kValueCount = 100'003;

template <class T>
std::vector<T*> pointers(const Batches& batches) {
  std::vector<T*> result;
  for (const auto& batch : batches) result.push_back(batch.data());
  return result;
}

class CollectiveTest : public test::MultiDeviceTest {
 protected:
  /// Rank r holds r, r + 1, r + 2...
  Batches ramps(int count) {
    Batches batches;
    for (int rank = 0; rank < size(); ++rank) batches.push_back(upload(rank, ramp(count, rank)));
    return batches;
  }

  void expect_broadcast(Collective& collective) {
    for (int root = 0; root < size(); ++root) {
      const Batches buffers = ramps(kValueCount);
      collective.broadcast(pointers<void>(buffers), buffers[0].bytes(), root);
      write(root, buffers[root], ramp(kValueCount, -7));  // The root may go on at once.
      for (int rank = 0; rank < size(); ++rank) {
        EXPECT_TRUE(download(rank, buffers[rank]) == ramp(kValueCount, rank == root ? -7 : root))
            << "from " << root << " to " << rank;
      }
    }
  }

  void expect_all_gather(Collective& collective) {
    const Batches parts = ramps(kValueCount);
    const Batches wholes = ramps(kValueCount * size());
    write(0, wholes[0], std::vector<float>(wholes[0].size().area()));
    collective.all_gather(pointers<const void>(parts), pointers<void>(wholes), parts[0].bytes());
    std::vector<float> expected;
    for (int rank = 0; rank < size(); ++rank) {
      write(rank, parts[rank], ramp(kValueCount, -7));
      std::ranges::copy(ramp(kValueCount, rank), std::back_inserter(expected));
    }
    for (int rank = 0; rank < size(); ++rank) {
      EXPECT_TRUE(download(rank, wholes[rank]) == expected) << rank;
    }
  }

  void expect_all_reduce(Collective& collective) {
    for (const int count : {1, kValueCount}) {
      const Batches buffers = ramps(count);
      collective.all_reduce(pointers<float>(buffers), count);
      const int sum_of_ranks = size() * (size() - 1) / 2;
      std::vector<float> expected(count);
      for (int i = 0; i < count; ++i) expected[i] = static_cast<float>(size() * i + sum_of_ranks);
      for (int rank = 0; rank < size(); ++rank) {
        EXPECT_TRUE(download(rank, buffers[rank]) == expected) << rank;
      }
    }
  }
};
ON_DEVICE_SETS(CollectiveTest, "cpu", "cpu,cpu,cpu", "cuda:0,cuda:0,cuda:0", "cpu,cuda:0,cuda:0",
               "cuda:0,cpu", "cuda:0,cuda:1", "cuda:0,cuda:1,cuda:2,cuda:3");

TEST_P(CollectiveTest, BroadcastsFromEveryRoot) {
  expect_broadcast(*make_collective(ranks(), policy()));
}

TEST_P(CollectiveTest, GathersInTheOrderOfTheRanks) {
  expect_all_gather(*make_collective(ranks(), policy()));
}

TEST_P(CollectiveTest, SumsOnEveryRank) {
  expect_all_reduce(*make_collective(ranks(), policy()));
}

TEST_P(CollectiveTest, SumsThatDependOnTheirOrderAreAlwaysTheSame) {
  const auto collective = make_collective(ranks(), policy());
  const std::vector<float> terms{1e8F, 1, -1e8F, 1};
  std::vector<std::vector<float>> results;
  for (int run = 0; run < 5; ++run) {
    Batches buffers;
    for (int rank = 0; rank < size(); ++rank) {
      buffers.push_back(upload(rank, {terms[rank], terms[(rank + 1) % 4], terms[(rank + 2) % 4]}));
    }
    collective->all_reduce(pointers<float>(buffers), 3);
    for (int rank = 0; rank < size(); ++rank) results.push_back(download(rank, buffers[rank]));
  }
  EXPECT_THAT(results, testing::Each(results[0]));
}

struct NcclTest : CollectiveTest {};
INSTANTIATE_TEST_SUITE_P(On, NcclTest,
                         testing::Combine(testing::Values("cuda:0", "cuda:0,cuda:1"),
                                          testing::Values(RoutePolicy::fastest)),
                         test::MultiDeviceTest::name);

TEST_P(NcclTest, RunsEveryOperation) {
  std::unique_ptr<Collective> nccl;
  try {
    nccl = make_nccl_collective(ranks());
  } catch (const DeviceError& error) {
    ASSERT_THAT(error.what(), testing::HasSubstr("cannot open shared object file"));
    GTEST_SKIP() << error.what();
  }
  EXPECT_EQ(nccl->method(), "NCCL");
  EXPECT_EQ(make_collective(ranks())->method(), size() > 1 ? "NCCL" : "copies");
  expect_broadcast(*nccl);
  expect_all_gather(*nccl);
  expect_all_reduce(*nccl);
}

TEST(Collective, NcclRefusesWhatIsNoGpu) {
  const auto cpu = open_device({});
  const auto queue = cpu->make_queue();
  EXPECT_THROW(make_nccl_collective(std::vector{queue.get()}), DeviceError);
}

}  // namespace
}  // namespace pulvinar::devices
