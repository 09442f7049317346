#include "rig/rig_test.h"

#include <filesystem>
#include <set>
#include <sstream>

namespace pulvinar::test {
namespace {

void mark_named_cards(const std::string& command, std::vector<rig::CardSpec>& specs) {
  const std::vector<std::string> arguments = words(command);
  const auto flag = std::ranges::find(arguments, "--devices");
  if (arguments.end() - flag < 2 || flag[1].find_first_of(":,") == std::string::npos) return;
  for (int ordinal = 0; rig::CardSpec & spec : specs) {
    spec.named = flag[1].find(fmt::format("cuda:{}", ordinal++)) != std::string::npos;
  }
}

}  // namespace

void RigTest::TearDown() {
  EXPECT_THAT(take_violations(), testing::IsEmpty());
  ProgramTest::TearDown();
}

std::unique_ptr<Process> RigTest::start(const std::string& command) {
  rig::Description description = rig;
  mark_named_cards(command, description.cards);
  rig::write_description(files_ / "rig", description);
  std::filesystem::remove(files_ / "rig.counters");
  counters_ = rig::map_counters(files_ / "rig.counters");
  // A program that waits for a hung card must not outlive a test that is killed.
  return std::make_unique<Process>(std::vector<std::string>{
      "setpriv", "--pdeathsig", "KILL", "env", "PULVINAR_RIG=" + files_ / "rig",
      "PULVINAR_GPU_START=0", std::string("BUILD=") + PULVINAR_BUILD_DIR, "bash", "-c",
      R"(export PATH=$BUILD/bin:$PATH PULVINAR_CUDA_MODULE=$BUILD/rig/libpulvinar_cuda.so
         export LD_LIBRARY_PATH=$BUILD/rig${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
         exec )" +
          command});
}

Outcome RigTest::run(const std::string& command) {
  return start(command)->wait();
}

Outcome RigTest::run_ok(const std::string& command) {
  Outcome outcome = run(command);
  EXPECT_EQ(outcome.status, 0) << command << '\n' << outcome.err;
  return outcome;
}

std::vector<std::string> RigTest::take_violations() {
  const std::string path = files_ / "rig.violations";
  if (!std::filesystem::exists(path)) return {};
  std::istringstream text(read_file(path));
  std::filesystem::remove(path);
  std::set<std::string> lines;
  for (std::string line; std::getline(text, line);) lines.insert(line);
  return {lines.begin(), lines.end()};
}

std::vector<rig::CardSpec> cards(int count, const rig::CardSpec& spec) {
  return {static_cast<std::size_t>(count), spec};
}

std::string make_h264(const std::string& path, int frames, Size size) {
  return make_clip(path, {.size = size,
                          .frames = frames,
                          .options = "-c:v libx264 -preset veryfast -g 15 -pix_fmt yuv420p"});
}

void expect_every_frame(const std::string& records_path, int frames) {
  std::vector<std::string> numbers;
  for (int frame = 0; frame < frames; ++frame) numbers.push_back(std::to_string(frame));
  EXPECT_EQ(field_of_each(read_file(records_path), "/frame"), numbers) << records_path;
}

}  // namespace pulvinar::test
