#include <map>

#include "cli/program_test.h"
#include "support/disc_scenes.h"

namespace pulvinar::test {
namespace {

using testing::HasSubstr;

using RecognizeTest = ProgramTest;

/// How often each label is on `disc`.
std::map<std::string, int> labels_on(const Disc& disc, const std::string& records) {
  std::map<std::string, int> counts;
  for (int frame = 0; const std::string& regions : field_of_each(records, "/regions")) {
    const Point centre = disc.centre(frame++);
    for (int index = 0; index < std::ranges::count(regions, '{'); ++index) {
      const std::string region = json_at(regions, fmt::format("/{}", index));
      const auto number = [&](const char* key) { return std::stof(json_at(region, key)); };
      const Point inside{centre.x - number("/x"), centre.y - number("/y")};
      if (inside.x < 0 || inside.x > number("/width")) continue;
      if (inside.y < 0 || inside.y > number("/height")) continue;
      if (region.find("label") == std::string::npos) continue;
      EXPECT_THAT(number("/confidence"), testing::AllOf(testing::Gt(0), testing::Le(1)));
      ++counts[json_at(region, "/label")];
    }
  }
  return counts;
}

TEST_F(RecognizeTest, ATrainedModelFindsAndNamesWhatMovesThroughAClip) {
  write_disc_classes("discs", {"bars", "stripes"});
  const std::string name = R"(Зебра "<b>\)";
  std::filesystem::rename("discs/stripes", "discs/" + name);
  succeed("pulvinar train hmax discs -o discs.safetensors --patches 24 --holdout 0 --devices cpu");
  write_disc_video("in.y4m", kTwoDiscs, 25);
  // The classic model finds two equal discs equally salient; the gaze model favours one.
  const std::string run = "pulvinar run in.y4m --model classic --size 160 --meta - ";
  const Outcome named =
      succeed(run + "--recognize discs.safetensors --devices cpu,cpu -o named.y4m");
  EXPECT_THAT(named.err, HasSubstr("recognition: hmax on cpu#2"));
  using testing::ElementsAre, testing::Ge, testing::Pair;
  EXPECT_THAT(labels_on(kTwoDiscs[0], named.out), ElementsAre(Pair("bars", Ge(15))));
  EXPECT_THAT(labels_on(kTwoDiscs[1], named.out), ElementsAre(Pair(name, Ge(15))));

  const Outcome plain = succeed(run + "--devices cpu -o plain.y4m");
  EXPECT_EQ(field_of_each(named.out, "/peak"), field_of_each(plain.out, "/peak"));
  EXPECT_TRUE(read_file("named.y4m") != read_file("plain.y4m"));
}

TEST_F(RecognizeTest, WithoutFontsLabelsAreStillDrawn) {
  write_disc_video("in.y4m", kTwoDiscs, 1);
  write_file("fonts.conf", "<fontconfig><cachedir>cache</cachedir></fontconfig>");
  const std::string run = "pulvinar run in.y4m --model classic --devices cpu --pathway static ";
  const Outcome bare = succeed("export FONTCONFIG_FILE=$PWD/fonts.conf; " + run +
                               "-q -o named.y4m --recognize " + train_on_discs("."));
  EXPECT_THAT(bare.err, HasSubstr("labels are drawn in plain capitals"));
  EXPECT_EQ(std::ranges::count(bare.err, '\n'), 1) << bare.err;
  succeed(run + "-o plain.y4m");
  EXPECT_TRUE(read_file("named.y4m") != read_file("plain.y4m"));
}

TEST_F(RecognizeTest, ABadModelOrPinIsRefusedBeforeAnythingIsWritten) {
  write_y4m("in.y4m");
  write_file("junk", "not a model at all");
  const std::string run = "pulvinar run in.y4m --meta out.jsonl --devices cpu --recognize ";
  expect_error(run + "missing", 2, "missing");
  expect_error(run + "junk", 1, "junk");
  expect_error(run + "junk --recognition-device cuda:1", 2, "not among the devices");
  EXPECT_THAT(files_in(), testing::ElementsAre("in.y4m", "junk"));
}

}  // namespace
}  // namespace pulvinar::test
