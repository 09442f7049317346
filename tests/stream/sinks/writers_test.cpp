#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <future>
#include <limits>
#include <sstream>
#include <thread>

#include "core/error.h"
#include "stream/sinks/maps_writer.h"
#include "stream/sinks/metadata_writer.h"
#include "support/scratch_folder.h"
#include "support/source_tree.h"

namespace pulvinar::stream {
namespace {

namespace fs = std::filesystem;
using test::read_file;
using testing::HasSubstr;
using testing::ThrowsMessage;

const Record kBusy{0,
                   12,
                   0.48,
                   {1920, 1080},
                   false,
                   {1012.5, 402},
                   {{3, {930, 310, 170, 200}, 0.81F}, {7, {0, 0, 6, 6}, 1}}};
const Record kEmpty{2, 0, 0, {64, 48}, true, {0.5, 47.5}, {}};

std::string fixture(const std::string& name) {
  return read_file(test::source_path("tests/fixtures/" + name));
}

std::string line_for(const Record& record) {
  std::string line;
  append_json_line(line, record);
  return line;
}

/// The fixture was saved by NumPy. The second map has padded rows.
void write_fixture_maps(MapsWriter& writer) {
  const std::vector<float> packed{0, 0.5, 1, 1.5, 2, 2.5};
  const std::vector<float> padded{3, 3.5, 4, -1, 4.5, 5, 5.5, -1};
  writer.write({packed.data(), {3, 2}, 3});
  writer.write({padded.data(), {3, 2}, 4});
}

/// Files cannot grow past `bytes` while it exists, as on a full disk.
class SizeLimit {
 public:
  explicit SizeLimit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~SizeLimit() {
    setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  sighandler_t handler_;
  rlimit before_{};
};

class Sinks : public testing::Test {
 protected:
  test::ScratchFolder folder;
  std::string path = folder / "out";
};

TEST(Record, ALabelStaysTextOnItsLine) {
  Record named = kBusy;
  named.regions[0].label = R"(café "au\lait")";
  named.regions[0].confidence = 0.9F;
  EXPECT_EQ(line_for(named), fixture("meta_labelled_v1.jsonl"));
  named.regions[0].label = "a\n\xff";
  EXPECT_THAT(line_for(named), HasSubstr(R"("label":"a\\x0a\\xff",)"));
}

TEST_F(Sinks, MetadataEqualsItsFixtureAndAppearsOnlyWhenCommitted) {
  MetadataWriter writer(path, {});
  writer.write(kBusy);
  writer.write(kEmpty);
  writer.finish();
  EXPECT_FALSE(fs::exists(path));
  writer.commit();
  EXPECT_EQ(read_file(path), fixture("meta_v1.jsonl"));
}

TEST_F(Sinks, AReframedRecordEqualsItsFixture) {
  Record record = kEmpty;
  record.framing = models::Framing{{{12.375F, 0}, {608, 1080}}};
  EXPECT_EQ(line_for(record), fixture("meta_reframed_v1.jsonl"));
}

TEST_F(Sinks, ARecordOfStagesAloneEqualsItsFixture) {
  Record record = kEmpty;
  record.stages = R"({"edges":{"pixels":7},"lines":[]})";
  record.saliency = false;
  EXPECT_EQ(line_for(record), fixture("meta_staged_v1.jsonl"));
}

TEST_F(Sinks, EveryNumberIsValidJson) {
  Record record = kEmpty;
  record.peak = {std::numeric_limits<float>::quiet_NaN(), -std::numeric_limits<float>::infinity()};
  record.time = -1e-9;
  EXPECT_THAT(line_for(record), HasSubstr(R"("time":0.0,)"));
  EXPECT_THAT(line_for(record), HasSubstr(R"("peak":{"x":0.0,"y":0.0})"));
  record.time = 31'536'000 + 1001 / 30000.0;
  EXPECT_THAT(line_for(record), HasSubstr(R"("time":31536000.033367,)"));
  record.time = std::numeric_limits<double>::lowest();
  EXPECT_THAT(line_for(record), testing::ContainsRegex(R"("time":-[0-9]{309}\.0,)"));
}

TEST_F(Sinks, StreamsThatShareAFileDoNotMixTheirLines) {
  MetadataWriter writer(path, {});
  const auto write_many = [&](const Record& record) {
    for (int i = 0; i < 1000; ++i) writer.write(record);
  };
  std::thread other(write_many, kEmpty);
  write_many(kBusy);
  other.join();
  writer.commit();

  std::map<std::string, int> counts;
  std::istringstream lines(read_file(path));
  for (std::string line; std::getline(lines, line);) ++counts[line + '\n'];
  EXPECT_EQ(counts,
            (std::map<std::string, int>{{line_for(kBusy), 1000}, {line_for(kEmpty), 1000}}));
}

TEST_F(Sinks, LiveMetadataReplacesAnEarlierFileAtItsFirstRecord) {
  test::write_file(path, "earlier");
  MetadataWriter writer(path, {.overwrite = true, .live = true});
  EXPECT_EQ(read_file(path), "earlier");
  writer.write(kBusy);
  EXPECT_EQ(read_file(path), line_for(kBusy));
}

TEST_F(Sinks, AFullDiskLeavesWholeLiveLines) {
  MetadataWriter writer(path, {.live = true});
  const SizeLimit limit(line_for(kBusy).size() + 10);
  writer.write(kBusy);
  EXPECT_THROW(writer.write(kBusy), Error);
  EXPECT_EQ(read_file(path), line_for(kBusy));
}

TEST_F(Sinks, AFileThatOnceFailedIsNeverCommitted) {
  test::write_file(path, "earlier");
  {
    MetadataWriter writer(path, {.overwrite = true});
    writer.write(kBusy);
    {
      const SizeLimit limit(10);
      EXPECT_THROW(writer.finish(), Error);
    }
    EXPECT_THROW(writer.commit(), Error);
  }
  EXPECT_EQ(read_file(path), "earlier");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

TEST_F(Sinks, AFullDeviceIsAnError) {
  const auto full = ThrowsMessage<Error>(HasSubstr("No space left"));
  EXPECT_THAT([] { MetadataWriter("/dev/full", {}).write(kBusy); }, full);
  EXPECT_THAT([] { MapsWriter("/dev/full", {3, 2}, {}).finish(); }, full);
}

TEST_F(Sinks, MapsEqualTheirFixture) {
  MapsWriter writer(path, {3, 2}, {});
  write_fixture_maps(writer);
  writer.finish();
  EXPECT_FALSE(fs::exists(path));
  writer.commit();
  EXPECT_EQ(read_file(path), fixture("maps_v1.npy"));
}

TEST_F(Sinks, LiveMapsAreWholeAfterEveryFrame) {
  MapsWriter writer(path, {3, 2}, {.live = true});
  write_fixture_maps(writer);
  EXPECT_EQ(read_file(path), fixture("maps_v1.npy"));
}

TEST_F(Sinks, AFifoReceivesTheSameMaps) {
  ASSERT_EQ(mkfifo(path.c_str(), S_IRWXU), 0);
  auto received = std::async(std::launch::async, [&] { return read_file(path); });
  {
    MapsWriter writer(path, {3, 2}, {});
    write_fixture_maps(writer);
    writer.finish();
    writer.commit();
  }
  EXPECT_EQ(received.get(), fixture("maps_v1.npy"));
}

TEST_F(Sinks, AnAbsentOrStalledReaderCannotHoldUpAStop) {
  ASSERT_EQ(mkfifo(path.c_str(), S_IRWXU), 0);
  std::stop_source stop;
  stop.request_stop();
  EXPECT_THROW(MetadataWriter(path, {.stop = stop.get_token()}), Error);

  const int idle_reader = ::open(path.c_str(), O_RDONLY | O_NONBLOCK);
  MetadataWriter writer(path, {.stop = stop.get_token()});
  const auto flood = [&] {
    for (int i = 0; i < 100'000; ++i) writer.write(kBusy);
  };
  EXPECT_THAT(flood, ThrowsMessage<Error>(HasSubstr("stalled")));
  close(idle_reader);
}

}  // namespace
}  // namespace pulvinar::stream
