#include <gmock/gmock.h>

#include "core/error.h"
#include "eval/dataset.h"
#include "support/scratch_folder.h"

namespace pulvinar::eval {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

std::string as_utf16(std::string_view ascii) {
  std::string bytes = "\xFF\xFE";
  for (const char c : ascii) bytes += {c, '\0'};
  return bytes;
}

TEST(Tables, ReadTheSameHoweverTheyAreSaved) {
  const std::vector<Fixation> expected{{1200, 80, 10.5, -3}, {0, 250, 1024.25, 7}};
  // NOLINTBEGIN(bugprone-suspicious-missing-comma): long tables are split on purpose.
  const std::vector<std::string> tables{
      "subject,start_ms,duration_ms,x,y\n1,1200,80,10.5,-3\n2,0,250,1024.25,7",
      "\xEF\xBB\xBFstart_ms;duration_ms;x;y\r\n1200;80;10,5;-3\r\n0;250;1024,25;7\r\n",
      as_utf16(
          "start_ms\tduration_ms\tnote\tx\ty\r\n1200\t80\t\t10.5\t-3\r\n0\t250\ta\t1024.25\t7"),
      "Y, X ,Duration (ms),START_MS\r-3, 10.5 ,80,1.2E+03\r+7,1024.25,250,0\r",
      "sep=;\nOn a 27\" screen\n\n;start_ms;duration_ms;x;y;\n;;;\n;1.200;80;10,5;-3;\n\n"
      ";0;250;1.024,25;7\n",
      "\"start_ms\",duration_ms,x,y,note\n\"1,200\",80,10.5,-3,\"a,\n\"\"b\"\"\"\n"
      "0,250,\"1,024.25\",7\n",
      "start_ms,duration_ms,x,y\n1\u00A0200,80,\"10,5\",\u22123\n0,250,\"1 024,25\",7,,\n",
      "start_ms,duration_ms,x,y\n1200.000,80.000,10.500,-3.000\n0.000,250.000,1024.250,7.000\n"};
  // NOLINTEND(bugprone-suspicious-missing-comma)
  for (const std::string& table : tables) {
    EXPECT_TRUE(parse_fixations(table, "a.csv").all == expected) << table;
  }
}

TEST(Tables, NameTheLineAndTheCause) {
  const std::string commas = "start_ms,duration_ms,x,y\n";
  const std::string semicolons = "start_ms;duration_ms;x;y\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "a.csv: no line names the columns start_ms, duration_ms, x, y"},
      {std::string("PK\3\4\0\0", 6), "a.csv is not text"},
      {"Title\nstart;duration_ms;x;y\n", "a.csv, line 2: the header lacks start_ms"},
      {"start_ms,duration_ms,x,y,X\n", "line 1: two columns are named x"},
      {commas + "\n0,80,10,5,7\n", "line 3: 5 cells, but the header has 4"},
      {"subject," + commas + "1,0,80,1,2\nTotal,0,80,1,2\n", "line 3: the row 'Total'"},
      {commas + "0,80,1,2\n0,80,inf,2\n", "line 3: x is 'inf', but must be a number"},
      {commas + "0,-80,1,2\n", "duration_ms is '-80', but must be a number from 0"},
      {commas + "0,80,1,2\n0,80,\"1,2\n0,80,1,2\n", "line 3: a quote"},
      {"start_ms,duration_ms,x,y,note\n0,80,1,2,\"a\nb\"\n0,80,1,2px\n", "line 4: y is '2px'"},
      {semicolons + "1.200;80;1;2\n", "line 2: start_ms is '1.200', whose mark may"},
      {commas + "\"1,200\",80,1,2\n", "line 2: start_ms is '1,200', whose mark may"},
      {semicolons + "0;80;1,5;2\n0;80;1.5;2\n", "line 3: x is '1.5', but earlier cells"}};
  for (const auto& wrong : cases) {
    EXPECT_THAT([&] { parse_fixations(wrong.first, "a.csv"); },
                ThrowsMessage<Error>(HasSubstr(wrong.second)));
  }
}

TEST(Tables, CountBlinks) {
  const Fixations read = parse_fixations(
      "start_ms;duration_ms;x;y\n0;80;;\n0;80;NaN;nan\n5;80;1,5;2\n0;80\n0;;1;2\n0;80;.;#N/A\n",
      "a");
  EXPECT_TRUE(read.all == (std::vector<Fixation>{{5, 80, 1.5, 2}}));
  EXPECT_EQ(read.blinks, 5);
}

TEST(Tables, TakeARateAsARatioOrANumber) {
  const auto clips = [](const std::string& rows) {
    return parse_clips("clip;file;width;height;fps;frames\n" + rows, "clips.csv");
  };
  EXPECT_EQ(clips("011;a.mp4;64;48;30000/1001;9")[0].rate, 30000.0 / 1001);
  EXPECT_EQ(clips("011;a.mp4;64;48;23,976;9")[0].rate, 23.976);
  EXPECT_EQ(clips("011;a.mp4;1.920;1.080;25;9")[0].size, (Size{1920, 1080}));
  EXPECT_EQ(clips("011;a.mp4;64;48;25;9")[0].name, "011");

  const auto refused = [&](const std::string& rows, const char* cause) {
    EXPECT_THAT([&] { clips(rows); }, ThrowsMessage<Error>(HasSubstr(cause)));
  };
  refused("", "lists no clip");
  refused("a;a.mp4;64;48;25-Jan;9", "line 2: fps is '25-Jan'");
  refused("a;a.mp4;64;48;25/0;9", "line 2: fps is '25/0'");
  refused("a;a.mp4;64;48;25;9,5", "must be a whole number");
  refused("a;a.mp4;64;48;25;9\na;b.mp4;64;48;25;9", "line 3: the clip 'a' is on line 2 too");
}

TEST(Tables, NameFilesAsWindowsDoes) {
  const test::ScratchFolder folder;
  std::filesystem::create_directory(folder / "videos");
  test::write_file(folder / "videos/011.mp4", "");
  test::write_file(folder / "clips.csv",
                   "clip,file,width,height,fps,frames\na,Videos\\011.MP4,64,48,25,9\n"
                   "11,videos/011.mp4,64,48,25,9\n");
  const Dataset dataset = open_dataset(folder.path());
  EXPECT_EQ(dataset.entries[0].find_video().string(), folder / "videos/011.mp4");
  EXPECT_THAT([&] { dataset.entries[1].read(); }, ThrowsMessage<Error>(HasSubstr("leading zeros")));
}

}  // namespace
}  // namespace pulvinar::eval
