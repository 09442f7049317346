#include <fmt/core.h>

#include <algorithm>

#include "core/error.h"
#include "options/binding.h"
#include "options/option.h"

namespace pulvinar::options {
namespace {

constexpr std::string_view kOutputs = "Outputs";
constexpr std::string_view kVideo = "The output video";
constexpr std::string_view kInputs = "Inputs";
constexpr std::string_view kModel = "The model";
constexpr std::string_view kRecognition = "Recognition";
constexpr std::string_view kDevices = "Devices";
constexpr std::string_view kLive = "Live streams";
constexpr std::string_view kWatching = "Watching a run";

constexpr double kYear = 365 * 24 * 3600;
constexpr Range kTimeout{0.01, 3600};

std::vector<Option> make_table() {
  using binding::choice, binding::flag, binding::integer, binding::seconds, binding::text;
  return {
      {"output", kOutputs, text(&Settings::output, "FILE", Kind::output),
       "The video or image: a file, a URL, or - for standard output. With several inputs, "
       "a path that holds {name}",
       'o'},
      {"meta", kOutputs, text(&Settings::meta, "FILE", Kind::output),
       "What is found in each frame, as JSON Lines; - for standard output"},
      {"maps", kOutputs, text(&Settings::maps, "FILE.npy", Kind::output),
       "The maps for NumPy: float32, frames x height x width, at analysis size"},
      {"overwrite", kOutputs, flag(&Settings::overwrite),
       "Replace outputs that exist, instead of refusing to", 'y'},
      {"skip-existing", kOutputs, flag(&Settings::skip_existing),
       "Leave out each input whose outputs all exist, so as to resume a batch"},

      {"view", kVideo, choice(&Settings::view, {"overlay", "map", "panel", "picture"}),
       "Heat over the picture; the grey map alone; the input beside the static, dynamic and fused "
       "maps; or the picture with only what --stages draw"},
      {"opacity", kVideo, binding::number(&Settings::opacity, {0, 1}),
       "Strength of all that is drawn over the picture; 0 leaves it as it was"},
      {"codec", kVideo, text(&Settings::codec, "NAME"),
       "A codec such as h264, or an encoder such as libx265. Without it, one that suits the "
       "output's extension"},
      {"quality", kVideo, integer(&Settings::quality, {0, 63}),
       "The encoder's constant rate factor: lower is better and larger"},
      {"preset", kVideo, text(&Settings::preset, "NAME"),
       "The encoder's trade of speed for size, such as ultrafast or slow"},

      {"start", kInputs, seconds(&Settings::start, {0, kYear}),
       "Begin with the first frame at or after this time: seconds, MM:SS or HH:MM:SS"},
      {"duration", kInputs, seconds(&Settings::duration, {0.001, kYear}),
       "Stop after this much of each input"},
      {"video-track", kInputs, integer(&Settings::video_track, {0, 999}),
       "Which video track to read, counted from 0. Without it, the main one"},
      {"decoder", kInputs, choice(&Settings::decoder, {"auto", "software", "hardware"}),
       "Where to decode; auto uses the GPU where it can"},

      {"model", kModel, binding::model(&Settings::model),
       "The model learned from recorded gaze; the one of contrast and motion alone; or one that "
       "you trained"},
      {"no-centre-prior", kModel, flag(&Settings::no_centre_prior),
       "Do not let the gaze model favour the middle of the picture, as for a surveillance camera"},
      {"pathway", kModel, choice(&Settings::pathway, {"fused", "static", "dynamic"}),
       "Which map the outputs show"},
      {"size", kModel, binding::size(&Settings::size),
       "The analysis size; N is the longer side. Video and metadata keep the input's size"},

      {"recognize", kRecognition, text(&Settings::recognize, "MODEL"),
       "Name the regions with a model that 'pulvinar train' has made"},

      {"stages", "Vision operators", binding::stages(&Settings::stages),
       "Operators to run on each frame, as in 'filter chain=dim ! edges device=cuda:1 ! lines'"},

      {"devices", kDevices, binding::device_list(&Settings::devices),
       "Such as cpu, or cuda:0,cuda:1; an entry may repeat. auto is every usable GPU, or else the "
       "CPU"},
      {"placement", kDevices,
       choice(&Settings::placement, {"auto", "pathways", "streams", "segments"}),
       "What is spread over the devices: the model's stages, the inputs, or parts of one file"},
      {"static-device", kDevices, binding::device(&Settings::static_device),
       "Pin the static pathway to one of the devices"},
      {"dynamic-device", kDevices, binding::device(&Settings::dynamic_device),
       "Pin the dynamic pathway to one of the devices"},
      {"appearance-device", kDevices, binding::device(&Settings::appearance_device),
       "Pin the gaze model's appearance pathway to one of the devices"},
      {"fusion-device", kDevices, binding::device(&Settings::fusion_device),
       "Pin the fusion to one of the devices"},
      {"recognition-device", kDevices, binding::device(&Settings::recognition_device),
       "Pin the recognition to one of the devices, and keep other work off that"},

      {"realtime", kLive, flag(&Settings::realtime),
       "Read files at their own rate, as if they were cameras: late frames are dropped"},
      {"open-timeout", kLive, seconds(&Settings::open_timeout, kTimeout),
       "How long a camera or a server may take to answer"},
      {"read-timeout", kLive, seconds(&Settings::read_timeout, kTimeout),
       "How long a stream may stay silent before it counts as lost"},
      {"reconnects", kLive, integer(&Settings::reconnects, {0, 100'000}),
       "Give a lost stream up after this many attempts in a row. Without it, never"},

      {"serve", kWatching, binding::address(&Settings::serve),
       "Serve a preview page, /metrics and /healthz; the host defaults to 127.0.0.1"},
      {"trace", kWatching, text(&Settings::trace, "FILE", Kind::output),
       "Write a timeline of the stages, which Perfetto opens"},
  };
}

std::span<const Option> own_options(Product product) {
  constexpr std::string_view kReframing = "Reframing";
  static const std::vector<Option> reframing{
      {"aspect", kReframing, binding::aspect(&Settings::aspect),
       "The crop's shape, as width to height. It is as large as the picture allows"},
      {"look-ahead", kReframing, binding::seconds(&Settings::look_ahead, {0, 10}),
       "How long each frame is held, so that the crop can start to move in time"}};
  static const std::vector<Option> encoding{
      {"strength", "Encoding for attention", binding::number(&Settings::strength, {0, 2}),
       "How much coarser the rest of the picture is than where people look; 0 is a plain encode"}};
  return product == Product::reframed ? reframing : encoding;
}

bool applies_to(Product product, const Option& option) {
  if (product == Product::view) return true;
  if (option.name == "view" || option.name == "opacity") return false;
  if (product != Product::staged) return true;
  return option.name != "maps" && option.group != kRecognition && !option.name.ends_with("-device");
}

void check_pin(std::string_view name, std::optional<devices::DeviceId> pin,
               const Settings& settings) {
  if (!pin || settings.devices.empty()) return;
  if (std::ranges::find(settings.devices, *pin) != settings.devices.end()) return;
  throw UsageError(
      fmt::format("--{} {} is not among the devices; add it to --devices", name, to_string(*pin)));
}

}  // namespace

std::span<const Option> table() {
  static const std::vector<Option> options = make_table();
  return options;
}

std::vector<const Option*> options_for(Product product) {
  std::vector<const Option*> found;
  if (product == Product::reframed || product == Product::encoded) {
    for (const Option& option : own_options(product)) found.push_back(&option);
  }
  for (const Option& option : table()) {
    if (applies_to(product, option)) found.push_back(&option);
  }
  return found;
}

const Option* find_option(std::string_view name) {
  const std::span<const Option> options = table();
  const auto found = std::ranges::find(options, name, &Option::name);
  return found == options.end() ? nullptr : &*found;
}

std::string default_value(const Option& option) {
  return option.value.kind == Kind::flag ? std::string() : option.value.get(Settings{});
}

void check_consistency(const Settings& settings) {
  check_pin("static-device", settings.static_device, settings);
  check_pin("dynamic-device", settings.dynamic_device, settings);
  check_pin("appearance-device", settings.appearance_device, settings);
  check_pin("fusion-device", settings.fusion_device, settings);
  check_pin("recognition-device", settings.recognition_device, settings);
  for (const operators::StageSpec& stage : settings.stages) {
    check_pin(fmt::format("stages: {}:", stage.key()), stage.device, settings);
  }
}

}  // namespace pulvinar::options
