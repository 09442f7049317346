#pragma once

#include <memory>
#include <span>

#include "core/geometry.h"
#include "core/picture.h"
#include "devices/device.h"

namespace pulvinar::kernels {

class AppearanceNetwork;
class BackgroundSubtractor;
class ColorSampler;
class CortexKernels;
class Cropper;
class EdgePooler;
class ExpressionEvaluator;
class FlowEstimator;
class FullTransforms;
class GaborBank;
class GazeFuser;
class InputWriter;
class LumaScaler;
class MapFuser;
class MotionContrast;
class NeuralPyramid;
class Painter;
class PatchMatcher;
class RgbConverter;
struct GazeWeights;
struct GazeNetwork;
struct OperatorTable;

namespace hmax {
enum class Variant;
struct Patch;
}  // namespace hmax

namespace lcnp {
struct Encoding;
struct Shape;
}  // namespace lcnp

/// How one back end makes each kernel. A kernel does its planning and takes its workspace when it
/// is made. Its methods then enqueue work on the queue that it was made with, on memory of that
/// queue's device. One thread at a time may use it, and the queue must outlive it.
struct KernelTable {
  std::unique_ptr<LumaScaler> (*make_luma_scaler)(devices::Queue&, const PictureFormat&,
                                                  Size analysis);
  std::unique_ptr<GaborBank> (*make_gabor_bank)(devices::Queue&, Size);
  std::unique_ptr<FlowEstimator> (*make_flow_estimator)(devices::Queue&, Size);
  std::unique_ptr<MotionContrast> (*make_motion_contrast)(devices::Queue&, Size);
  std::unique_ptr<MapFuser> (*make_map_fuser)(devices::Queue&, Size);
  std::unique_ptr<ColorSampler> (*make_color_sampler)(devices::Queue&);
  std::unique_ptr<AppearanceNetwork> (*make_appearance_network)(devices::Queue&, Size grid,
                                                                const GazeNetwork&);
  std::unique_ptr<GazeFuser> (*make_gaze_fuser)(devices::Queue&, Size, const GazeWeights&,
                                                int steady_frames);
  void (*smooth_planes)(devices::Queue&, Planes<const float> planes, Planes<float> grids);
  void (*measure_contrast)(devices::Queue&, Planes<const float> luma, Planes<const float> grids,
                           float* contrasts);
  void (*make_novelty_cells)(devices::Queue&, Planes<const float> luma, Planes<const float> color,
                             Planes<std::uint8_t> cells);
  std::unique_ptr<BackgroundSubtractor> (*make_background_subtractor)(devices::Queue&, Size);
  std::unique_ptr<EdgePooler> (*make_edge_pooler)(devices::Queue&, hmax::Variant);
  std::unique_ptr<PatchMatcher> (*make_dense_matcher)(devices::Queue&,
                                                      std::span<const hmax::Patch>);
  std::unique_ptr<PatchMatcher> (*make_local_matcher)(devices::Queue&,
                                                      std::span<const hmax::Patch>);
  std::unique_ptr<NeuralPyramid> (*make_neural_pyramid)(devices::Queue&, const lcnp::Shape&,
                                                        const lcnp::Encoding&, int capacity);
  std::unique_ptr<ExpressionEvaluator> (*make_expression_evaluator)(devices::Queue&);
  std::unique_ptr<CortexKernels> (*make_cortex_kernels)(devices::Queue&, Size, int cells);
  std::unique_ptr<Cropper> (*make_cropper)(devices::Queue&);
  std::unique_ptr<InputWriter> (*make_input_writer)(devices::Queue&);
  std::unique_ptr<Painter> (*make_painter)(devices::Queue&);
  std::unique_ptr<FullTransforms> (*make_full_transforms)(devices::Queue&, Size);
  std::unique_ptr<RgbConverter> (*make_rgb_converter)(devices::Queue&);
  const OperatorTable* operators;
};

const KernelTable& kernels_for(const devices::Device& device);

}  // namespace pulvinar::kernels
