#include "kernels/gabor/filters_cuda.cuh"
#include "kernels/gabor/gabor_bank.h"

namespace pulvinar::kernels::cuda {
namespace {

class CudaGaborBank final : public GaborBank {
 public:
  CudaGaborBank(devices::Queue& queue, Size size)
      : queue_(queue),
        design_(size),
        most_frames_(frames_per_launch(size)),
        filters_(queue, design_, most_frames_),
        features_(queue.device().memory(), design_.half, most_frames_ * gabor::kFilters),
        summaries_(queue.device().memory(),
                   {ceil_div(design_.half.width, kFeatureTileWidth),
                    ceil_div(design_.half.height, kFeatureTileHeight)},
                   features_.count()),
        normalisations_(queue.device().memory(), {1, 1}, features_.count()) {}

  ~CudaGaborBank() override { drain(queue_); }

  void run(Planes<const float> luma, Planes<float> maps) override {
    cudaStream_t stream = activate(queue_);
    for (int first = 0; first < luma.count; first += most_frames_) {
      const int count = std::min(most_frames_, luma.count - first);
      const FeatureMaps features{features_.view().slice(0, count * gabor::kFilters),
                                 summaries_.view(), normalisations_.data()};
      interact(stream, filters_.run(stream, luma.slice(first, count)), features);
      normalise_and_sum(stream, features, maps.slice(first, count));
    }
    check_launch("run the Gabor bank");
  }

 private:
  devices::Queue& queue_;
  gabor::Design design_;
  int most_frames_;
  GaborFilters filters_;
  devices::PlaneBatch<float> features_;
  devices::PlaneBatch<TileSummary> summaries_;
  devices::PlaneBatch<gabor::Normalisation> normalisations_;
};

}  // namespace

std::unique_ptr<GaborBank> make_gabor_bank(devices::Queue& queue, Size size) {
  return std::make_unique<CudaGaborBank>(queue, size);
}

}  // namespace pulvinar::kernels::cuda
