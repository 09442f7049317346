#include "options/path_file.h"

#include <gmock/gmock.h>

#include "core/error.h"
#include "support/scratch_folder.h"
#include "support/source_tree.h"

namespace pulvinar::options {
namespace {

using models::Layout;

TEST(PathFile, Version1IsReadAndWrittenAsItWas) {
  const std::string file = test::source_path("tests/fixtures/path_v1.toml");
  const auto path = read_path_file(file);
  ASSERT_EQ(path.size(), 3);
  EXPECT_EQ(path[0].keys.at(1).time, 2.5);
  EXPECT_EQ(path[0].keys.at(1).centre, (Point{0.75F, 0.5F}));
  EXPECT_EQ(shot_at(path, 4.04).layout, Layout::fit);
  EXPECT_EQ(shot_at(path, 4.03).layout, Layout::crop);
  EXPECT_EQ(path[2].panes[0], (models::Pane{{0.25F, 0.4F}, 0.45F}));
  std::string text = path_file_header();
  for (const models::PathShot& shot : path) text += to_toml(shot);
  EXPECT_EQ(text, test::read_file(file));
}

TEST(PathFile, NeedsLittleAndTakesWhatEditorsSave) {
  const auto path = parse_path(
      "\xEF\xBB\xBF[[shot]]\r\n[[shot]]\r\nstart = '1:02.5'\r\nkeys = [{x = 1}]\r\n", "p.toml");
  ASSERT_EQ(path.size(), 2);
  EXPECT_EQ(path[0].keys.at(0).centre, (Point{0.5F, 0.5F}));
  EXPECT_EQ(path[1].keys.at(0).time, 62.5);
  EXPECT_EQ(path[1].keys.at(0).centre, (Point{1, 0.5F}));
}

TEST(PathFile, NamesTheLineOfAMistake) {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"", "p.toml: it has no [[shot]]"},
      {"version = 2\nzoom = 1", "p.toml:1: version: the file is of format 2"},
      {"[shot]", "p.toml:1: write it as [[shot]]"},
      {"[[shot]]\nlayot = 'fit'", "p.toml:2: unknown key 'layot'; did you mean 'layout'?"},
      {"[[shot]]\nstart = 2\n[[shot]]\nstart = 2", "p.toml:3: this shot must start after"},
      {"[[shot]]\nstart = nan", "p.toml:2: start: "},
      {"[[shot]]\nkeys = [{x = 640}]", "p.toml:2: x: "},
      {"[[shot]]\nkeys = [0.5]", "p.toml:2: write it as keys = [{"},
      {"[[shot]]\nkeys = [{time = 1},\n{time = 1}]", "p.toml:3: this key must come after"},
      {"[[shot]]\nstart = 5\nkeys = [{time = 0}, {time = 1}]",
       "p.toml:1: its keys all come before"},
      {"[[shot]]\npanes = [{x = 0}, {x = 1}]", "p.toml:1: it has panes; add layout"},
      {"[[shot]]\nlayout = 'split'", "p.toml:1: a split screen needs two panes"}};
  for (const auto& mistake : mistakes) {
    EXPECT_THAT([&] { parse_path(mistake.first, "p.toml"); },
                testing::ThrowsMessage<UsageError>(testing::HasSubstr(mistake.second)));
  }
}

}  // namespace
}  // namespace pulvinar::options
