#pragma once

#include <gtest/gtest.h>

#include <chrono>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "stream/jobs/run.h"
#include "support/faulty_device.h"
#include "support/scratch_folder.h"

namespace pulvinar::stream {

using Devices = std::vector<std::shared_ptr<devices::Device>>;

/// Such as "cpu,cpu".
Devices open(std::string_view list);

std::shared_ptr<test::FaultyDevice> faulty(test::Faults faults = {});

/// Polls, and gives up only after so long that no slow machine is the cause.
[[nodiscard]] bool eventually(const std::function<bool()>& condition);

/// The number after `"key":` in each line of a metadata file.
std::vector<double> column(const std::string& path, std::string_view key);

/// The values in a .npy file.
std::vector<float> read_maps(const std::string& path);

/// A run on a thread of its own, which is stopped at the latest when this goes.
class Running {
 public:
  Running(const std::vector<Job>& jobs, const options::Settings& settings, const Devices& devices);
  ~Running() { stop_.request_stop(); }

  Monitor& monitor() { return monitor_; }

  /// A blank one if the stream is not open.
  [[nodiscard]] StreamStatus status(int stream) const;

  [[nodiscard]] bool reaches_frame(int stream, std::int64_t frames) const {
    return eventually([&] { return status(stream).frames_out >= frames; });
  }

  Report wait() { return report_.get(); }

  Report stop() {
    stop_.request_stop();
    return wait();
  }

 private:
  Monitor monitor_;
  std::stop_source stop_;
  std::future<Report> report_;
};

/// Small analyses, short segments and short pauses, with the log kept for the test to read.
class RunTest : public testing::Test {
 protected:
  static constexpr Size kAnalysisSize{48, 32};

  RunTest();
  ~RunTest() override;

  /// H.264 with B-frames, and a key frame every ten.
  std::string clip(const std::string& name, int frames, Size size = {144, 96}, bool sound = false);

  /// Writes `name`.jsonl and `name`.npy.
  [[nodiscard]] Job job(const std::string& input, const std::string& name, int stream = 0) const;

  Report run(const std::vector<Job>& jobs, const Devices& devices = open("cpu")) const {
    return Running(jobs, settings, devices).wait();
  }

  /// `count` jobs that take `inputs` in turn, and write out0, out1 and so on.
  [[nodiscard]] std::vector<Job> several(int count, const std::vector<std::string>& inputs) const;

  /// The same job on one CPU, into other files.
  Job reference(const Job& like, std::string_view device = "cpu");

  std::vector<Job> references(std::vector<Job> jobs);

  /// Expects the maps and the records to be the same, byte for byte.
  static void expect_same(const Job& got, const Job& wanted);

  [[nodiscard]] std::string log() const;
  [[nodiscard]] std::vector<std::string> files() const;

  test::ScratchFolder folder;
  options::Settings settings;

 private:
  mutable std::mutex log_mutex_;
  std::string log_;
};

}  // namespace pulvinar::stream
