#include "kernels/kernel_table.h"

#include "devices/cuda_module.h"
#include "kernels/avc/cortex_kernels.h"
#include "kernels/crop/cropper.h"
#include "kernels/crop/input_writer.h"
#include "kernels/draw/painter.h"
#include "kernels/expression/expression_evaluator.h"
#include "kernels/flow/flow_estimator.h"
#include "kernels/fusion/map_fuser.h"
#include "kernels/gabor/full_transforms.h"
#include "kernels/gabor/gabor_bank.h"
#include "kernels/gaze/color_sampler.h"
#include "kernels/gaze/gaze_fuser.h"
#include "kernels/gaze/network.h"
#include "kernels/hmax/edge_pooler.h"
#include "kernels/hmax/patch_matcher.h"
#include "kernels/lcnp/neural_pyramid.h"
#include "kernels/motion/motion_contrast.h"
#include "kernels/novelty/background_subtractor.h"
#include "kernels/operator_table.h"
#include "kernels/rgb/rgb_converter.h"
#include "kernels/scale/luma_scaler.h"
#include "kernels/summary/summary.h"

namespace pulvinar::kernels {
namespace {

constexpr OperatorTable kOperators{
    .sweep = cpu::sweep,
    .trace_edges = cpu::trace_edges,
    .cast_votes = cpu::cast_votes,
    .sum_slants = cpu::sum_slants,
    .pick_peaks = cpu::pick_peaks,
    .compare_vectors = cpu::compare_vectors,
    .follow_paths = cpu::follow_paths,
    .make_row_fft = cpu::make_row_fft,
    .for_tiles = cpu::for_tiles,
};

constexpr KernelTable kCpuKernels{
    .make_luma_scaler = cpu::make_luma_scaler,
    .make_gabor_bank = cpu::make_gabor_bank,
    .make_flow_estimator = cpu::make_flow_estimator,
    .make_motion_contrast = cpu::make_motion_contrast,
    .make_map_fuser = cpu::make_map_fuser,
    .make_color_sampler = cpu::make_color_sampler,
    .make_appearance_network = cpu::make_appearance_network,
    .make_gaze_fuser = cpu::make_gaze_fuser,
    .smooth_planes = cpu::smooth_planes,
    .measure_contrast = cpu::measure_contrast,
    .make_novelty_cells = cpu::make_novelty_cells,
    .make_background_subtractor = cpu::make_background_subtractor,
    .make_edge_pooler = cpu::make_edge_pooler,
    .make_dense_matcher = cpu::make_dense_matcher,
    .make_local_matcher = cpu::make_local_matcher,
    .make_neural_pyramid = cpu::make_neural_pyramid,
    .make_expression_evaluator = cpu::make_expression_evaluator,
    .make_cortex_kernels = cpu::make_cortex_kernels,
    .make_cropper = cpu::make_cropper,
    .make_input_writer = cpu::make_input_writer,
    .make_painter = cpu::make_painter,
    .make_full_transforms = cpu::make_full_transforms,
    .make_rgb_converter = cpu::make_rgb_converter,
    .operators = &kOperators,
};

}  // namespace

const KernelTable& kernels_for(const devices::Device& device) {
  if (device.id().kind == devices::DeviceKind::cpu) return kCpuKernels;
  return *static_cast<const KernelTable*>(devices::cuda_module_symbol("pulvinar_cuda_kernels"));
}

}  // namespace pulvinar::kernels
