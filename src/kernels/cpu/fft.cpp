#include "kernels/cpu/fft.h"

#include <fftw3.h>

#include <array>
#include <mutex>

#include "core/error.h"

namespace pulvinar::kernels::cpu {
namespace {

// A measured plan could differ from run to run, and the maps with it.
constexpr unsigned kPlanning = FFTW_ESTIMATE;

std::mutex planner_mutex;  // Only running a plan is thread safe.

fftwf_complex* as_complex(const ImageView<float>& pairs) {
  return reinterpret_cast<fftwf_complex*>(pairs.data);
}

int complex_stride(const ImageView<float>& pairs) {
  return static_cast<int>(pairs.stride / 2);
}

template <class Planner>
std::shared_ptr<fftwf_plan_s> make_plan(const Planner& planner) {
  std::unique_lock lock(planner_mutex);
  fftwf_plan plan = planner();
  lock.unlock();
  if (plan == nullptr)
    throw DeviceError("cpu: FFTW cannot transform this size; use another --size");
  return {plan, [](fftwf_plan unwanted) {
            const std::scoped_lock relock(planner_mutex);
            fftwf_destroy_plan(unwanted);
          }};
}

/// Transforms each column into a row. FFTW works on neighbouring columns in one vector, so two of
/// these take a quarter to a half less time than the plan that it would estimate for the plane.
std::shared_ptr<fftwf_plan_s> plan_turning(ImageView<float> from, ImageView<float> to) {
  const fftwf_iodim along{from.size.height, complex_stride(from), 1};
  const fftwf_iodim across{to.size.height, 1, complex_stride(to)};
  return make_plan([&] {
    return fftwf_plan_guru_dft(1, &along, 1, &across, as_complex(from), as_complex(to),
                               FFTW_BACKWARD, kPlanning | FFTW_DESTROY_INPUT);
  });
}

}  // namespace

ForwardFft::ForwardFft(Size size, ImageView<float> image, ImageView<float> spectrum)
    : plan_(make_plan([&] {
        const std::array<fftwf_iodim, 2> axes{
            {{size.height, static_cast<int>(image.stride), complex_stride(spectrum)},
             {size.width, 1, 1}}};
        return fftwf_plan_guru_dft_r2c(2, axes.data(), 0, nullptr, image.data, as_complex(spectrum),
                                       kPlanning);
      })) {}

void ForwardFft::run() const {
  fftwf_execute(plan_.get());
}

InverseFft::InverseFft(Size size)
    : plane_({2 * size.width, size.height}),
      turned_({2 * size.height, size.width}),
      columns_(plan_turning(plane_.view(), turned_.view())),
      rows_(plan_turning(turned_.view(), plane_.view())) {}

void InverseFft::run() const {
  fftwf_execute(columns_.get());
  fftwf_execute(rows_.get());
}

InverseLineFft::InverseLineFft(int length)
    : plan_(make_plan([&] {
        const Plane line({2 * length, 1});
        fftwf_complex* values = as_complex(line.view());
        return fftwf_plan_dft_1d(length, values, values, FFTW_BACKWARD, kPlanning);
      })) {}

void InverseLineFft::run(float* line) const {
  auto* values = reinterpret_cast<fftwf_complex*>(line);
  fftwf_execute_dft(plan_.get(), values, values);
}

}  // namespace pulvinar::kernels::cpu
