#include <vector>

#include "core/half.h"
#include "kernels/crop/cropper.h"
#include "kernels/crop/input_rules.h"

namespace pulvinar::kernels::cpu {
namespace {

class CpuInputWriter final : public InputWriter {
 public:
  explicit CpuInputWriter(devices::Queue& queue) : cropper_(make_cropper(queue)) {}

  void run(std::span<const InputWindow> windows, const InputFormat& format,
           std::byte* tensor) override {
    for (const InputWindow& each : windows) {
      const Size size{each.target.width, each.target.height};
      levels_.resize(3 * size.area());
      cropper_->run(each.picture, {&each.window, 1}, {levels_.data(), size, 3});
      write({levels_.data(), size, 3}, each.target, format, tensor);
      tensor += format.bytes();
    }
  }

  void normalise(Planes<const std::uint8_t> crops, const InputFormat& format,
                 std::byte* tensor) override {
    for (int first = 0; first < crops.count; first += 3) {
      write(crops.slice(first, 3), {0, 0, format.size.width, format.size.height}, format, tensor);
      tensor += format.bytes();
    }
  }

 private:
  static void write(Planes<const std::uint8_t> rgb, Rect target, const InputFormat& format,
                    std::byte* image) {
    using enum InputFormat::Element;
    if (format.element == float32) write(rgb, target, format, reinterpret_cast<float*>(image));
    if (format.element == float16) write(rgb, target, format, reinterpret_cast<Half*>(image));
    if (format.element == uint8) write(rgb, target, format, reinterpret_cast<std::uint8_t*>(image));
  }

  template <class T>
  static void write(Planes<const std::uint8_t> rgb, Rect target, const InputFormat format,
                    T* image) {
    for (int y = 0; y < format.size.height; ++y) {
      for (int x = 0; x < format.size.width; ++x) {
        const auto level = [&](int plane) {
          return crop::is_within(target, x, y) ? rgb[plane](x - target.x, y - target.y)
                                               : format.padding;
        };
        crop::store_input(format, {level(0), level(1), level(2)}, image, x, y);
      }
    }
  }

  std::unique_ptr<Cropper> cropper_;
  std::vector<std::uint8_t> levels_;
};

}  // namespace

std::unique_ptr<InputWriter> make_input_writer(devices::Queue& queue) {
  return std::make_unique<CpuInputWriter>(queue);
}

}  // namespace pulvinar::kernels::cpu
