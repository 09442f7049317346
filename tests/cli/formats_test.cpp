// Outputs hold what their names say, and inputs are read rightly or refused.

#include "cli/program_test.h"

namespace pulvinar::test {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;

using Formats = ProgramTest;

TEST_F(Formats, AnExtensionOfAnotherFormatIsRefused) {
  write_y4m("a.y4m");
  for (const char* output : {"--meta a.XLSX", "--meta a.png", "--maps a.csv", "--maps a%d.jpg",
                             "--events a.csv", "--meta a.jsonl --trace a.html"}) {
    expect_error(fmt::format("pulvinar run a.y4m {}", output), 2, "cannot write a .");
  }
  succeed("pulvinar run a.y4m --meta a.json --maps a.bin");
  EXPECT_EQ(npy_shape("a.bin"), "(6, 48, 64)");
}

TEST_F(Formats, ATableHasARowForEachRegionAndKeepsTextAsText) {
  write_y4m("=1+1,\"a\".y4m");
  succeed("pulvinar run =*.y4m --model classic --realtime --meta a.csv");
  const Outcome read = succeed(R"(python3 -c '
import csv
rows = list(csv.DictReader(open("a.csv")))
assert all(None not in row and None not in row.values() for row in rows)
print(rows[0]["frame"], rows[0]["width"], rows[0]["name"], {row["kind"] for row in rows} - {""})')");
  EXPECT_EQ(read.out, "0 64 '=1+1,\"a\".y4m {'region'}\n");
}

TEST_F(Formats, OnePictureTakesOnlyTheStartOfAVideo) {
  write_y4m("a.y4m", 50);
  const Outcome outcome = succeed("pulvinar run a.y4m -o a.png --maps map.png --json");
  EXPECT_EQ(json_at(outcome.out, "/frames"), "2");
  EXPECT_THAT(outcome.err, HasSubstr("holds only the first frame"));
  EXPECT_EQ(json_at(succeed("pulvinar run a.y4m -o b.png --meta a.jsonl --json").out, "/frames"),
            "50");
  EXPECT_TRUE(read_file("a.png") == read_file("b.png"));
}

TEST_F(Formats, SubfoldersAreMirrored) {
  succeed("mkdir -p in/2020/trip in/.hidden; ln -s .. in/2020/loop");
  for (const char* name : {"in/a.y4m", "in/2020/trip/a.y4m", "in/.hidden/b.y4m"}) write_y4m(name);
  succeed("pulvinar encode in/ --recursive -o 'out/{name}.mp4'");
  EXPECT_EQ(succeed("find out -type f | sort").out, "out/2020/trip/a.mp4\nout/a.mp4\n");
}

TEST_F(Formats, AnOutputIsMadeAgainWhenItsInputHasChanged) {
  const auto status = [] {
    return json_at(succeed("pulvinar run a.y4m --meta a.jsonl --skip-existing --json").out,
                   "/inputs/0/status");
  };
  write_y4m("a.y4m", 3);
  if (shell("python3 -c 'import os; os.setxattr(\"a.y4m\", \"user.a\", b\"\")'").status != 0) {
    GTEST_SKIP() << "this file system has no extended attributes";
  }
  EXPECT_EQ(status(), "done");
  EXPECT_EQ(status(), "skipped");
  write_y4m("a.y4m", 5);
  EXPECT_EQ(status(), "done");
  EXPECT_EQ(field_of_each(read_file("a.jsonl"), "/frame").size(), 5U);
  EXPECT_THAT(files_in(), ElementsAre("a.jsonl", "a.y4m"));

  succeed("pulvinar run a.y4m --meta a.jsonl --duration 0.05 -y");
  EXPECT_EQ(status(), "done");
  succeed("pulvinar run a.y4m --meta a.jsonl --fps 5 -y");
  EXPECT_EQ(status(), "done");
  write_y4m("b.y4m", 4);
  expect_error("pulvinar run b.y4m --meta a.jsonl --skip-existing", 1, "made of another file");

  const std::string images = "pulvinar run %d.png --maps m%d.png --skip-existing";
  succeed("ffmpeg -i a.y4m %d.png; " + images + "; rm 5.png");
  EXPECT_THAT(succeed(images).err,
              testing::AllOf(HasSubstr("is made again"), HasSubstr("from m5.png on")));
}

TEST_F(Formats, NumberedImagesOfAKilledRunAreMadeAgain) {
  write_y4m("a.y4m", 2000, {32, 32});
  succeed(
      "mkdir out; pulvinar run a.y4m -o out/%d.png & until [ -e out/2.png ]; do sleep 0.01; done; "
      "kill -KILL $!; wait");
  // A run that writes nothing leaves them unfinished.
  EXPECT_EQ(shell("pulvinar run a.y4m -o out/%d.png --skip-existing --start 999").status, 1);
  EXPECT_EQ(
      json_at(succeed("pulvinar run a.y4m -o out/%d.png --skip-existing --duration 0.2 --json").out,
              "/inputs/0/status"),
      "done");
}

TEST_F(Formats, PicturesThatFfmpegGetsWrongAreRefusedByName) {
  write_file("a.heic",
             "\0\0\0\x18"s
             "ftypheic\0\0\0\0mif1heic"s);
  expect_error("pulvinar run a.heic", 1, "is a HEIC picture");

  make_clip("a.tif", {.frames = 1, .options = "-compression_algo raw"});
  std::string tiff = read_file("a.tif");
  const std::size_t compression = tiff.rfind("\3\1\3\0\1\0\0\0\1\0"s);
  ASSERT_NE(compression, std::string::npos);
  tiff[compression + 8] = 7;
  write_file("a.tif", tiff);
  expect_error("pulvinar run a.tif", 1, "TIFF compressed as JPEG");
}

/// Serves `a.mp4` with byte ranges, and prints how far in the latest one starts. Half-way, its
/// first connection is closed, or with LOSS=silence stalls.
constexpr const char* kRangeServer = R"(
import http.server, os, pathlib, re, subprocess, sys, threading
data, starts = pathlib.Path("a.mp4").read_bytes(), []
class Handler(http.server.BaseHTTPRequestHandler):
    def log_message(self, *_): pass
    def do_GET(self):
        first = int(re.search(r"\d+", self.headers.get("Range", "0"))[0])
        starts.append(first)
        self.send_response(206)
        self.send_header("Content-Range", f"bytes {first}-{len(data) - 1}/{len(data)}")
        self.send_header("Content-Length", len(data) - first)
        self.end_headers()
        loss = os.environ.get("LOSS", "close") if len(starts) == 1 else "none"
        try:
            self.wfile.write(data[first:None if loss == "none" else len(data) // 2])
            if loss == "silence": self.rfile.read()
        except OSError: pass
server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
threading.Thread(target=server.serve_forever, daemon=True).start()
subprocess.run([*sys.argv[1:], f"http://127.0.0.1:{server.server_port}/a.mp4"], check=True)
print(max(starts) / len(data))
)";

TEST_F(Formats, ATurnedAvifIsSetUpright) {
  ffmpeg("-f lavfi -i color=black:s=64x32,drawbox=0:0:16:16:white:fill -frames:v 1 -cpu-used 8",
         "a.avif");
  // A box of the same length that says nothing essential makes room for a quarter turn.
  std::string avif = read_file("a.avif");
  const std::size_t box = avif.find("\0\0\0\x10pixi"s);
  ASSERT_NE(box, std::string::npos);
  write_file("a.avif", avif.replace(box + 4, 5, "irot\1"));
  succeed("pulvinar run a.avif --view picture -o a.png");
  const std::string grey = decode_frames("a.png", "gray");
  EXPECT_EQ(probe_tracks("a.png").at(0).at("width"), "32");
  EXPECT_GT(static_cast<unsigned char>(grey.at(56 * 32 + 8)), 200)
      << "top left turns to bottom left";
  EXPECT_EQ(json_at(succeed("cat a.avif | pulvinar run - --meta -").out, "/width"), "32");
  write_file("serve.py", kRangeServer);
  succeed("cp a.avif a.mp4; LOSS=none python3 serve.py pulvinar run --meta remote.jsonl");
  EXPECT_EQ(json_at(read_file("remote.jsonl"), "/width"), "32");

  // What is left of that box makes a clean aperture of another size.
  write_file("b.avif", avif.replace(box + 4, 12, "clap\0\0\0\x20\0\0\0\1"s));
  expect_error("pulvinar run b.avif --meta -", 1, "an AVIF picture with a crop");
}

TEST_F(Formats, ARemoteFileSeeksAndResumes) {
  make_clip("a.mp4", {.size = {160, 120},
                      .frames = 600,
                      .options = "-g 25 -crf 0 -preset ultrafast -movflags faststart"});
  write_file("serve.py", kRangeServer);
  succeed("python3 serve.py pulvinar run --size 64 --meta whole.jsonl");
  EXPECT_EQ(field_of_each(read_file("whole.jsonl"), "/frame").size(), 600U);
  EXPECT_GT(std::stod(succeed("python3 serve.py pulvinar run --start 23 --meta end.jsonl").out),
            0.75);
  EXPECT_EQ(field_of_each(read_file("end.jsonl"), "/frame").size(), 25U);

  // An excerpt is not taken for the whole.
  succeed(
      "LOSS=silence python3 serve.py pulvinar run --size 64 --meta end.jsonl --skip-existing "
      "--open-timeout 2 --read-timeout 2");
  EXPECT_EQ(field_of_each(read_file("end.jsonl"), "/frame").size(), 600U);
}

}  // namespace
}  // namespace pulvinar::test
