#include "support/disc_scenes.h"

#include <fmt/core.h>

#include <cmath>
#include <filesystem>
#include <stdexcept>

#include "support/process.h"
#include "support/scratch_folder.h"

namespace pulvinar::test {
namespace {

int shade_of(const Disc& disc, float x, float y) {
  const auto band = [&](float offset) { return static_cast<int>(3 * (offset / disc.radius + 1)); };
  const int bands =
      (disc.pattern == "stripes" ? 0 : band(x)) + (disc.pattern == "bars" ? 0 : band(y));
  return bands % 2 == 0 ? 235 : 20;
}

}  // namespace

std::string disc_frame(const std::vector<Disc>& discs, int frame, Size size) {
  std::string pixels(size.area(), 110);
  for (const Disc& disc : discs) {
    const Point centre = disc.centre(frame);
    for (int y = 0; y < size.height; ++y) {
      if (std::abs(y - centre.y) > disc.radius) continue;
      for (int x = 0; x < size.width; ++x) {
        if (std::hypot(x - centre.x, y - centre.y) >= disc.radius) continue;
        pixels[y * size.width + x] = static_cast<char>(shade_of(disc, x - centre.x, y - centre.y));
      }
    }
  }
  return pixels;
}

std::string write_disc_video(const std::string& path, const std::vector<Disc>& discs, int frames) {
  std::string video = fmt::format("YUV4MPEG2 W{} H{} F25:1 Ip A1:1 Cmono XCOLORRANGE=FULL\n",
                                  kDiscSceneSize.width, kDiscSceneSize.height);
  for (int frame = 0; frame < frames; ++frame) video += "FRAME\n" + disc_frame(discs, frame);
  write_file(path, video);
  return path;
}

std::string write_disc_classes(const std::string& folder,
                               const std::vector<std::string_view>& patterns) {
  for (const std::string_view pattern : patterns) {
    std::filesystem::create_directories(std::filesystem::path(folder) / pattern);
    for (int index = 0; index < 8; ++index) {
      const int row = index / 3;
      const int column = index % 3;
      const Disc disc{pattern, {21.0F + 3 * column, 21.0F + 3 * row}, {}, 15.0F + 2 * index};
      write_file(fmt::format("{}/{}/{}.pgm", folder, pattern, index),
                 "P5 48 48 255\n" + disc_frame({disc}, 0, {48, 48}));
    }
  }
  return folder;
}

std::string train_on_discs(const std::string& folder) {
  std::string model = folder + "/discs.safetensors";
  const Outcome outcome = run_program(
      {"pulvinar", "train", "hmax", write_disc_classes(folder + "/discs", {"bars", "stripes"}),
       "-o", model, "--patches", "24", "--holdout", "0", "--devices", "cpu"});
  if (outcome.status != 0) throw std::runtime_error(outcome.err);
  return model;
}

}  // namespace pulvinar::test
