#include "api/access.h"
#include "api/result_state.h"
#include "core/error.h"

namespace pulvinar {

RgbPictures api::rgb_pictures(const stream::Resident<devices::PlaneBatch<std::uint8_t>>& first,
                              int count) {
  const auto& [planes, holder] = first;
  return {{planes.buffer(), planes.data()},
          {planes.size().width / 3, planes.size().height},
          count,
          holder->is_gpu() ? std::optional(holder->device->id().ordinal) : std::nullopt};
}

api::Access::State<Result> api::result_state(stream::Record record,
                                             const stream::FrameContext& frame,
                                             const std::optional<stream::RgbSlot>& pixels) {
  return {std::move(record), frame.get(stream::kMap),
          pixels ? std::optional(rgb_pictures(frame.get(*pixels), 1)) : std::nullopt};
}

std::int64_t Region::id() const {
  return state_->region.id;
}

Rect Region::box() const {
  return state_->region.box;
}

float Region::score() const {
  return state_->region.score;
}

std::string Region::label() const {
  return state_->region.label;
}

float Region::confidence() const {
  return state_->region.confidence;
}

std::int64_t Object::id() const {
  return region_.id();
}

Rect Object::box() const {
  return region_.box();
}

std::string Object::label() const {
  return api::Access::state_of(region_).region.detected_as;
}

float Object::confidence() const {
  return region_.score();
}

int Result::stream() const {
  return state_->record.stream;
}

std::int64_t Result::frame() const {
  return state_->record.frame;
}

double Result::time() const {
  return state_->record.time;
}

Size Result::size() const {
  return state_->record.size;
}

bool Result::cut() const {
  return state_->record.cut;
}

Point Result::peak() const {
  return state_->record.peak;
}

std::vector<Region> Result::regions() const {
  std::vector<Region> regions;
  for (const models::Region& region : state_->record.regions) {
    regions.push_back(api::Access::make<Region>({region}));
  }
  return regions;
}

std::vector<Object> Result::objects() const {
  std::vector<Object> objects;
  if (!state_->record.objects) return objects;
  for (const models::Region& object : *state_->record.objects) {
    objects.push_back(Object(api::Access::make<Region>({object})));
  }
  return objects;
}

std::optional<CropWindow> Result::crop() const {
  const std::optional<models::Framing>& framing = state_->record.framing;
  if (!framing) return std::nullopt;
  return CropWindow{framing->crop.corner, framing->crop.size};
}

std::string Result::layout() const {
  const std::optional<models::Framing>& framing = state_->record.framing;
  return std::string(framing ? name_of(framing->layout) : "");
}

std::optional<CropWindow> Result::second_crop() const {
  const std::optional<models::Framing>& framing = state_->record.framing;
  if (!framing || !framing->second) return std::nullopt;
  return CropWindow{framing->second->corner, framing->second->size};
}

RgbPictures Result::pixels() const {
  if (!state_->pixels) throw UsageError("the result has no pixels; ask for them with keep_pixels");
  return *state_->pixels;
}

std::string Result::json() const {
  std::string line;
  append_json_line(line, state_->record);
  line.pop_back();
  return line;
}

Map Result::map() const {
  return {{state_, state_->map->cells.data()}, state_->map->size};
}

std::optional<int> Result::cuda_device() const {
  return state_->cuda_device;
}

Map Result::cuda_map() const {
  if (!state_->cuda_device) throw UsageError("the frame was not on a GPU; use the host's map");
  return {state_->cuda_map, state_->map->size};
}

}  // namespace pulvinar
