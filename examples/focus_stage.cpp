// A stage of your own. It measures the fine detail in each frame's most salient region, and the
// records that are printed hold that as "focus".
//
//   focus_stage clip.mp4

#include <pulvinar/pulvinar.h>

#include <cstdlib>
#include <iostream>

class Focus final : public pulvinar::Stage {
 public:
  std::vector<std::string> process(const pulvinar::RgbPictures& pictures,
                                   const std::vector<pulvinar::Result>& results) override {
    std::vector<std::string> findings;
    const std::uint8_t* picture = pictures.pixels.get();
    for (const pulvinar::Result& result : results) {
      const std::vector<pulvinar::Region> regions = result.regions();
      findings.push_back(regions.empty() ? "null"
                                         : detail(picture, pictures.size, regions[0].box()));
      picture += 3 * pictures.size.area();
    }
    return findings;
  }

 private:
  /// The mean step in green from each pixel to the one on its left, as JSON.
  static std::string detail(const std::uint8_t* picture, pulvinar::Size size, pulvinar::Rect box) {
    std::int64_t steps = 0;
    for (std::ptrdiff_t y = box.y; y < box.y + box.height; ++y) {
      const std::uint8_t* green = picture + 3 * (y * size.width + box.x) + 1;
      for (std::ptrdiff_t x = 1; x < box.width; ++x)
        steps += std::abs(green[3 * x] - green[3 * x - 3]);
    }
    return std::to_string(static_cast<double>(steps) / box.width / box.height);
  }
};

int main(int argc, char** argv) try {
  pulvinar::StageOptions on_host;
  on_host.memory = pulvinar::Memory::host;
  pulvinar::Options options;
  options.add_stage("focus", std::make_shared<Focus>(), on_host);

  pulvinar::Pipeline pipeline({argv + 1, argv + argc}, options);
  int status = 0;
  for (const pulvinar::Report& report :
       pipeline.run([](const pulvinar::Result& result) { std::cout << result.json() << '\n'; })) {
    if (report.outcome() != pulvinar::Outcome::failed) continue;
    std::cerr << report.name() << ": " << report.error() << '\n';
    status = 1;
  }
  return status;
} catch (const pulvinar::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
