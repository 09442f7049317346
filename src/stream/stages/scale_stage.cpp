#include "kernels/gaze/cells.h"
#include "kernels/gaze/color_sampler.h"
#include "kernels/kernel_table.h"
#include "kernels/scale/luma_scaler.h"
#include "stream/stages/stages.h"

namespace pulvinar::stream {
namespace {

class ScaleStage final : public Stage {
 public:
  ScaleStage(const StageSetup& setup, bool with_color)
      : size_(setup.format.analysis),
        // From the host, frames reach a GPU fastest out of its pinned memory.
        pool_(setup.device.is_gpu() ? setup.device.device->memory()
                                    : setup.home.device->staging()) {
    const kernels::KernelTable& table = kernels::kernels_for(*setup.device.device);
    luma_scaler_ = table.make_luma_scaler(setup.queue, setup.format.picture, size_);
    if (with_color) color_sampler_ = table.make_color_sampler(setup.queue);
  }

  void enqueue(Batch& batch) override {
    const std::vector<Picture> pictures = batch.pictures(kPicture);
    const devices::PlaneBatch<float> luma(pool_, size_, batch.size());
    batch.set_planes(kLuma, luma);
    luma_scaler_->run(pictures, luma.view());
    if (!color_sampler_) return;
    const devices::PlaneBatch<float> color(pool_, kernels::gaze::cell_grid(size_),
                                           2 * batch.size());
    batch.set_planes(kColor, color);
    for (int i = 0; i < batch.size(); ++i) {
      color_sampler_->run(pictures[i], color.view().slice(2 * i, 2));
    }
  }

 private:
  Size size_;
  devices::BufferPool& pool_;
  std::unique_ptr<kernels::LumaScaler> luma_scaler_;
  std::unique_ptr<kernels::ColorSampler> color_sampler_;
};

}  // namespace

// On the source's thread, so that a picture that nothing else needs is freed at once.
StageDescriptor scale_stage(bool with_color) {
  return {.name = "scale",
          .reads = {kPicture},
          .writes = with_color ? Slots{kLuma, kColor} : Slots{kLuma},
          .samples_color = true,
          .thread = StageDescriptor::Thread::source,
          .affinity = StageDescriptor::Affinity::picture,
          .make = stage_factory<ScaleStage>(with_color)};
}

}  // namespace pulvinar::stream
