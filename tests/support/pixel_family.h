#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "core/error.h"
#include "devices/cpu/cpu_device.h"
#include "models/recognition/random.h"
#include "models/recognition/svm_recogniser.h"

/// The simplest of recognisers, for the tests of what all share: its features are 4x4 grey pixels.
namespace pulvinar::test {

inline constexpr models::InputShape kPixelInput{models::InputShape::Fit::square, 4, 1};
inline constexpr int kPixelCount = 16;

class PixelFeatures final : public models::FeatureModel {
 public:
  [[nodiscard]] std::string_view family() const override { return "pixels"; }
  [[nodiscard]] models::InputShape input() const override { return kPixelInput; }
  [[nodiscard]] int length() const override { return kPixelCount; }
  [[nodiscard]] models::TensorFile store() const override { return {}; }
  [[nodiscard]] std::unique_ptr<models::FeatureExtractor> load(models::Queues) const override {
    return std::make_unique<Extractor>();
  }

 private:
  class Extractor final : public models::FeatureExtractor {
    void extract(const models::ImageBatch& images, std::span<float> features) override {
      std::copy_n(images.planes.data, features.size(), features.begin());
    }
  };
};

inline const models::Family& pixel_family() {
  static constexpr std::array kParameters{
      Parameter::number("cost", {0.001, 1000}, "1", "The SVM's"),
      Parameter::flag("spare", "Has no effect")};
  static const models::Family family{
      "pixels",
      "The pixels themselves",
      kParameters,
      [](const ParameterValues&, bool, Size) { return kPixelInput; },
      [](const models::Examples& examples, const ParameterValues& values,
         const models::Training& training) {
        return train_svm_recogniser(std::make_shared<PixelFeatures>(), examples, training,
                                    {values.number("cost")});
      },
      [](const models::TensorFile& file, std::vector<std::string> classes,
         models::InputShape input) {
        if (input != kPixelInput) throw Error("its input is not 4x4");
        return open_svm_recogniser(std::make_shared<PixelFeatures>(), file, std::move(classes));
      }};
  return family;
}

/// Dim noise, in which the row `label` is bright.
inline models::Example bar_example(int label, models::Random& random) {
  models::Example example{{4, 4}, {}, label};
  for (int i = 0; i < kPixelCount; ++i) {
    example.pixels.push_back(random.below(40) + (i / 4 == label ? 200 : 20));
  }
  return example;
}

struct OneCpu {
  std::shared_ptr<devices::Device> device = devices::make_cpu_device();
  std::unique_ptr<devices::Queue> queue = device->make_queue();
  std::array<devices::Queue*, 1> queues{queue.get()};
};

}  // namespace pulvinar::test
