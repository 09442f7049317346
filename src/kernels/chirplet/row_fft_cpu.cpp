#include "kernels/chirplet/row_fft.h"
#include "kernels/cpu/fft.h"
#include "kernels/cpu/parallel.h"

namespace pulvinar::kernels::cpu {
namespace {

class CpuRowFft final : public RowFft {
 public:
  explicit CpuRowFft(int length) : fft_(length) {}

  void run(Planes<Complex> planes) override {
    for_each_index(planes.count * planes.size.height, 4 * planes.size.width,
                   [&](int row) { fft_.run(&planes[0].row(row)->real); });
  }

 private:
  InverseLineFft fft_;
};

}  // namespace

std::unique_ptr<RowFft> make_row_fft(devices::Queue& /*queue*/, Size plane) {
  return std::make_unique<CpuRowFft>(plane.width);
}

}  // namespace pulvinar::kernels::cpu
