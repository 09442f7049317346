#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "models/files/tensor_files.h"
#include "models/recognition/batches.h"
#include "models/recognition/model_file.h"
#include "support/pixel_family.h"
#include "support/source_tree.h"

// The fuzzer reaches the shared parts of the format. This reaches those of each family, by damaging
// every entry of its fixtures in turn: the file is then refused, or it still classifies.
namespace pulvinar::models {
namespace {

std::vector<TensorFile> damaged_copies(const TensorFile& sound) {
  std::vector<TensorFile> copies;
  for (const auto& [key, text] : sound.metadata) {
    copies.emplace_back(sound).metadata.erase(key);
    for (const std::string& other : std::vector<std::string>{
             "", "0", "1", "3", "-1", "2147483647", "square", text.substr(0, text.size() / 2)}) {
      if (other != text) copies.emplace_back(sound).metadata[key] = other;
    }
  }
  for (const auto& [name, tensor] : sound.tensors) {
    copies.emplace_back(sound).tensors.erase(name);
    copies.emplace_back(sound).tensors[name] = {std::vector<std::int64_t>(tensor.shape.size(), 1),
                                                {1}};
    std::ranges::reverse(copies.emplace_back(sound).tensors[name].shape);
    for (const float value : {0.0F, -1.0F, 3e38F}) {
      std::ranges::fill(copies.emplace_back(sound).tensors[name].values, value);
    }
  }
  return copies;
}

void classify_noise(const Recogniser& recogniser, test::OneCpu& cpu) {
  Random random(1);
  Example example{recogniser.input().size_for({1, 1}), {}};
  example.pixels.resize(example.size.area() * recogniser.input().channels);
  for (std::uint8_t& pixel : example.pixels) pixel = random.below(256);
  BatchUploader uploader(*cpu.queue);
  const Classification classification =
      recogniser.load(cpu.queues)->classify(uploader.upload({&example, 1}, std::vector{0})).at(0);
  EXPECT_LT(static_cast<std::size_t>(classification.label), recogniser.classes().size());
  EXPECT_EQ(classification.scores.size(), recogniser.classes().size());
  EXPECT_TRUE(classification.confidence >= 0 && classification.confidence <= 1)
      << classification.confidence;
}

TEST(DamagedRecogniser, IsRefusedOrStillClassifies) {
  test::OneCpu cpu;
  std::set<const Family*> tried;
  for (const auto& entry :
       std::filesystem::directory_iterator(test::source_path("tests/fixtures"))) {
    if (entry.path().extension() != ".safetensors") continue;
    TensorFile sound = read_tensor_file(entry.path());
    if (sound.metadata["format"] != "pulvinar-recogniser") continue;
    const Family* family = find_family(sound.text("family"));
    if (family == nullptr) continue;
    tried.insert(family);
    for (int number = 0; const TensorFile& file : damaged_copies(sound)) {
      SCOPED_TRACE(entry.path().filename().string() + " copy " + std::to_string(number++));
      std::shared_ptr<const Recogniser> recogniser;
      try {
        recogniser = unpack_recogniser(file);
      } catch (const Error&) {
        continue;
      }
      classify_noise(*recogniser, cpu);
    }
  }
  EXPECT_THAT(tried, testing::UnorderedElementsAreArray(families())) << "each needs a fixture";
}

}  // namespace
}  // namespace pulvinar::models
