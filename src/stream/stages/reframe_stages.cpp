#include "stream/stages/reframe_stages.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/log.h"

namespace pulvinar::stream {
namespace {

constexpr Slot<models::Cues> kCues{"framing cues"};

/// It counts pictures even where no video is made, so that a path is the same with and without one.
StageDescriptor::LookAhead bounded_look_ahead(const Reframing& reframing,
                                              const StreamFormat& format, bool with_map) {
  constexpr std::size_t kBytes = std::size_t{1} << 30;
  constexpr std::size_t kMostFrames = 3600;
  std::size_t bytes = with_map ? sizeof(float) * format.analysis.area() : 1;
  if (!reframing.reads_twice) bytes += picture_bytes(format.picture) + format.deep_bytes();
  const std::size_t frames = std::min(kBytes / bytes, kMostFrames);
  const double reach = static_cast<double>(frames) / format.frame_rate.value();
  if (!format.still && !reframing.reads_twice && reach < reframing.look_ahead) {
    log::info("looking only {:.1f} s ahead, to bound the memory that held frames take", reach);
  }
  return {reframing.look_ahead, frames};
}

void hold_pictures(devices::Queue& host, Batch& batch) {
  for (int index = 0; index < batch.size(); ++index) {
    devices::PictureBuffer held = batch.pixels(index, kPicture);
    if (batch[index].get(kPicture).device->is_gpu()) {  // It came into that GPU's pinned memory.
      const Picture pinned = held.picture;
      held = devices::allocate_picture(host.device().memory(), pinned.format);
      devices::copy_picture(host, held.picture, pinned);
    }
    batch.set_pixels(index, kHeldPicture, std::move(held));
  }
}

StageDescriptor cues_stage(const std::shared_ptr<const Reframing>& reframing, Pathway pathway,
                           bool favours_motion) {
  constexpr PlaneSlot<float> kSpeed = device_map_slot(Pathway::dynamic_only);
  const bool classifies = !reframing->layout;
  const auto describe = [=](Batch& batch) {
    const Planes<const float> luma = batch.planes(kLuma);
    kernels::cpu::for_each_index(batch.size(), luma.size.area(), [&](int index) {
      const models::Grid speed =
          favours_motion ? models::smoothed(batch.planes(kSpeed)[index]) : models::Grid();
      models::Cues cues = models::attention_cues(batch[index].get(summary_slot(pathway)).smooth,
                                                 favours_motion ? &speed : nullptr);
      if (classifies) {
        cues.content =
            models::classify_content(luma[index], batch.state<models::CropGeometry>(index));
      }
      batch[index].set(kCues, std::move(cues));
    });
  };
  const auto make_geometry = [reframing](const StreamFormat& format) {
    return std::make_shared<models::CropGeometry>(reframing->geometry(format));
  };
  StageDescriptor stage{.name = "cues",
                        .variant = fmt::format("{}", classifies),
                        .reads = {summary_slot(pathway), kLuma},
                        .writes = {kCues},
                        .extent = StageDescriptor::Extent::analysis,
                        .make_state = make_geometry,
                        .make = stage_function(describe)};
  if (favours_motion) stage.reads.push_back(kSpeed);
  return stage;
}

StageDescriptor path_stage(const std::shared_ptr<const Reframing>& reframing, bool with_map) {
  const bool keeps_objects = reframing->keeps_objects;
  const auto plan = [keeps_objects](FrameContext& frame, models::PathPlanner& planner) {
    const Upcoming& upcoming = frame.get(kUpcoming);
    for (const FrameContext* seen : upcoming.frames) {
      std::vector<Rect> boxes;
      if (keeps_objects) {
        for (const models::Region& object : seen->get(kObjects)) boxes.push_back(object.box);
      }
      planner.observe(seen->get(kCues), boxes, seen->time(), seen->get(kCut));
    }
    if (upcoming.ends) planner.end();
    frame.set(kFraming, planner.next());
    frame.set(kPathExcerpt, planner.excerpt());
  };
  const auto start = [reframing](const StreamFormat& format) {
    return std::make_shared<models::PathPlanner>(reframing->geometry(format), reframing->layout);
  };
  StageDescriptor stage{
      .name = "path",
      .reads = {kCues, kCut, kUpcoming},
      .writes = {kFraming, kPathExcerpt},
      .ordered = true,
      .future =
          [=](const auto& format) { return bounded_look_ahead(*reframing, format, with_map); },
      .mixes_streams = false,
      .make_state = start,
      .make = frame_function<models::PathPlanner>(plan)};
  if (keeps_objects) stage.reads.push_back(kObjects);
  return stage;
}

}  // namespace

StageDescriptor hold_stage() {
  return {.name = "hold",
          .reads = {kPicture},
          .writes = {kHeldPicture},
          .deferred = true,
          .extent = StageDescriptor::Extent::picture,
          .make = stage_function(&queue_of, &hold_pictures)};
}

std::vector<StageDescriptor> planning_stages(const std::shared_ptr<const Reframing>& reframing,
                                             Pathway pathway, bool favours_motion, bool with_map) {
  return {cues_stage(reframing, pathway, favours_motion), path_stage(reframing, with_map)};
}

StageDescriptor given_path_stage(const std::shared_ptr<const Reframing>& reframing) {
  struct State {
    std::shared_ptr<const Reframing> reframing;
    models::CropGeometry geometry;
  };
  const auto follow = [](FrameContext& frame, const State& state) {
    const models::PathShot& shot = models::shot_at(state.reframing->given_path, frame.time());
    frame.set(kFraming, models::framing_at(shot, frame.time(), state.geometry));
  };
  const auto start = [reframing](const StreamFormat& format) {
    return std::make_shared<State>(State{reframing, reframing->geometry(format)});
  };
  return {.name = "given path",
          .writes = {kFraming},
          .ordered = true,
          .make_state = start,
          .make = frame_function<State>(follow)};
}

}  // namespace pulvinar::stream
