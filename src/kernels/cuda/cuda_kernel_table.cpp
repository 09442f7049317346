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
#include "kernels/kernel_table.h"
#include "kernels/lcnp/neural_pyramid.h"
#include "kernels/motion/motion_contrast.h"
#include "kernels/novelty/background_subtractor.h"
#include "kernels/operator_table.h"
#include "kernels/rgb/rgb_converter.h"
#include "kernels/scale/luma_scaler.h"
#include "kernels/summary/summary.h"

namespace pulvinar::kernels::cuda {

constexpr OperatorTable kOperators{
    .sweep = sweep,
    .trace_edges = trace_edges,
    .cast_votes = cast_votes,
    .sum_slants = sum_slants,
    .pick_peaks = pick_peaks,
    .compare_vectors = compare_vectors,
    .follow_paths = follow_paths,
    .make_row_fft = make_row_fft,
};

extern "C" [[gnu::visibility("default")]] const KernelTable pulvinar_cuda_kernels{
    .make_luma_scaler = make_luma_scaler,
    .make_gabor_bank = make_gabor_bank,
    .make_flow_estimator = make_flow_estimator,
    .make_motion_contrast = make_motion_contrast,
    .make_map_fuser = make_map_fuser,
    .make_color_sampler = make_color_sampler,
    .make_appearance_network = make_appearance_network,
    .make_gaze_fuser = make_gaze_fuser,
    .smooth_planes = smooth_planes,
    .measure_contrast = measure_contrast,
    .make_novelty_cells = make_novelty_cells,
    .make_background_subtractor = make_background_subtractor,
    .make_edge_pooler = make_edge_pooler,
    .make_dense_matcher = make_dense_matcher,
    .make_local_matcher = make_local_matcher,
    .make_neural_pyramid = make_neural_pyramid,
    .make_expression_evaluator = make_expression_evaluator,
    .make_cortex_kernels = make_cortex_kernels,
    .make_cropper = make_cropper,
    .make_input_writer = make_input_writer,
    .make_painter = make_painter,
    .make_full_transforms = make_full_transforms,
    .make_rgb_converter = make_rgb_converter,
    .operators = &kOperators,
};

}  // namespace pulvinar::kernels::cuda
