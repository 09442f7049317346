#include "kernels/cpu/parallel.h"
#include "kernels/gabor/gabor_bank.h"
#include "kernels/gabor/steps_cpu.h"

namespace pulvinar::kernels::cpu {
namespace {

class CpuGaborBank final : public GaborBank {
 public:
  explicit CpuGaborBank(Size size) : design_(size) {}

  void run(Planes<const float> luma, Planes<float> maps) override {
    workspaces_.for_each_frame(luma.count, luma.size.area(), [&](int frame, FrameWork& work) {
      work.combiner.run(work.filters.run(luma[frame]), maps[frame]);
    });
  }

 private:
  struct FrameWork {
    explicit FrameWork(const gabor::Design& design) : filters(design), combiner(design) {}

    GaborFilters filters;
    GaborCombiner combiner;
  };

  gabor::Design design_;
  Workspaces<FrameWork> workspaces_{[this] { return std::make_unique<FrameWork>(design_); }};
};

}  // namespace

std::unique_ptr<GaborBank> make_gabor_bank(devices::Queue& /*queue*/, Size size) {
  return std::make_unique<CpuGaborBank>(size);
}

}  // namespace pulvinar::kernels::cpu
