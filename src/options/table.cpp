#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "options/binding.h"
#include "options/option.h"
#include "options/shapes.h"
#include "options/values.h"

namespace pulvinar::options {
namespace {

constexpr std::string_view kOutputs = "Outputs";
constexpr std::string_view kVideo = "The output video";
constexpr std::string_view kInputs = "Inputs";
constexpr std::string_view kModel = "The model";
constexpr std::string_view kRecognition = "Recognition";
constexpr std::string_view kDetection = "Detection";
constexpr std::string_view kEvents = "Events";
constexpr std::string_view kDevices = "Devices";
constexpr std::string_view kLive = "Live streams";
constexpr std::string_view kWatching = "Watching a run";

constexpr double kDay = 24 * 3600;
constexpr double kYear = 365 * kDay;
constexpr NumberRange kTimeout{0.01, 3600};

Option device_pin(std::optional<devices::DeviceId> Settings::*member, std::string_view name,
                  std::string_view help) {
  return bind_option(kDevices, member, Parameter::text(name, "DEVICE", "", help), parse_one_device,
                     [](devices::DeviceId id) { return to_string(id); });
}

// clang-format off
std::vector<Option> make_table() {
  return {
      bind_option(kOutputs, &Settings::output, Parameter::output("output", "FILE",
        "The video or image: a file, a URL, or - for standard output. With several inputs, a "
        "path that holds {name}").with_letter('o')),
      bind_option(kOutputs, &Settings::meta, Parameter::output("meta", "FILE",
        "What is found in each frame, as JSON Lines, or as a table if it ends in .csv; - for "
        "standard output")),
      bind_option(kOutputs, &Settings::maps, Parameter::output("maps", "FILE.npy",
        "The maps at analysis size: for NumPy, as float32, frames x height x width; or as 16-bit "
        "images, with a name such as maps/%04d.png")),
      bind_option(kOutputs, &Settings::overwrite, Parameter::flag("overwrite",
        "Replace outputs that exist, instead of refusing to").with_letter('y')),
      bind_option(kOutputs, &Settings::skip_existing, Parameter::flag("skip-existing",
        "Leave out each input whose outputs all exist, so as to resume a batch")),

      bind_option(kVideo, &Settings::view,
        Parameter::choice("view", "overlay|map|panel|picture|boxes", "overlay",
        "Heat over the picture; the grey map alone; the input beside the static, dynamic and "
        "fused maps; the picture with only what --stages draw; or the regions' boxes and ids "
        "without heat")),
      bind_option(kVideo, &Settings::opacity, Parameter::number("opacity", {0, 1}, "0.7",
        "Strength of all that is drawn over the picture; 0 leaves it as it was")),
      bind_option(kVideo, &Settings::codec, Parameter::text("codec", "NAME", "",
        "A codec such as h264, or an encoder such as libx265. Without it, one that suits the "
        "output's extension")),
      bind_option(kVideo, &Settings::quality, Parameter::integer("quality", {0, 63}, "",
        "The encoder's constant rate factor: lower is better and larger")),
      bind_option(kVideo, &Settings::preset, Parameter::text("preset", "NAME", "",
        "The encoder's trade of speed for size, such as ultrafast or slow")),
      bind_option(kVideo, &Settings::output_size, Parameter::text("output-size", "WxH", "",
        "Scale the video to this size. Without it, it has the size of the input, or of the crop"),
        parse_frame_size, [](Size size) { return format_size(size); }),

      bind_option(kInputs, &Settings::recursive, Parameter::flag("recursive",
        "Read the subfolders of a folder too; {name} then holds a file's path from that folder")),
      bind_option(kInputs, &Settings::start, Parameter::time("start", {0, kYear}, "0",
        "Begin with the first frame at or after this time: seconds, MM:SS or HH:MM:SS")),
      bind_option(kInputs, &Settings::duration, Parameter::time("duration", {0.001, kYear}, "",
        "Stop after this much of each input")),
      bind_option(kInputs, &Settings::fps, Parameter::number("fps", {0.01, 1000}, "",
        "Analyse at most this many frames a second, and leave the others out")),
      bind_option(kInputs, &Settings::video_track, Parameter::integer("video-track", {0, 999}, "",
        "Which video track to read, counted from 0. Without it, the main one")),
      bind_option(kInputs, &Settings::decoder,
        Parameter::choice("decoder", "auto|software|hardware", "auto",
        "Where to decode; auto uses the GPU where it can")),

      bind_option(kModel, &Settings::model,
        Parameter::text("model", "gaze|classic|novelty|FILE", "gaze",
        "The model learned from recorded gaze; the one of contrast and motion alone; what is new "
        "in front of a fixed camera; or one that you trained"), parse_model, std::identity()),
      bind_option(kModel, &Settings::no_centre_prior, Parameter::flag("no-centre-prior",
        "Do not let the gaze model favour the middle of the picture, as for a surveillance "
        "camera")),
      bind_option(kModel, &Settings::pathway,
        Parameter::choice("pathway", "fused|static|dynamic", "fused",
        "Which map the outputs show")),
      bind_option(kModel, &Settings::size, Parameter::text("size", "N|WxH|native", "320",
        "The analysis size; N is the longer side. The outputs' size does not depend on it"),
        parse_size, format_size),

      bind_option(kModel, &Settings::hold, Parameter::time("hold", {1, kDay}, "60",
        "For novelty: how long a thing that stays is reported, before it becomes background")),
      bind_option(kModel, &Settings::sensitivity, Parameter::number("sensitivity", {0, 1}, "0.5",
        "For novelty: higher notices fainter things, and gives more false regions")),
      bind_option(kModel, &Settings::min_area, Parameter::number("min-area", {0, 100}, "0.1",
        "For novelty: the least size of a thing, in percent of the picture's area")),
      bind_option(kModel, &Settings::masks, Parameter::text("masks", "SHAPES", "",
        "Polygons in which there is no heat and no region, written as --zones are")
        .with_kind(Parameter::Kind::shapes), parse_zones, format_shapes),

      bind_option(kRecognition, &Settings::recognize, Parameter::text("recognize", "MODEL", "",
        "Name the regions with a model that 'pulvinar train' has made, or an ONNX classifier")),
      bind_option(kRecognition, &Settings::recognize_on,
        Parameter::choice("recognize-on", "regions|objects", "regions",
        "What it names: the regions, or the objects of --detect")),

      bind_option(kDetection, &Settings::detect, Parameter::text("detect", "MODEL.onnx", "",
        "Find and track objects with this network, or with one that a TOML file describes")),
      bind_option(kDetection, &Settings::detect_on,
        Parameter::choice("detect-on", "attention|frame", "attention",
        "What the detector sees: the windows that attention picks, or every whole frame")),
      bind_option(kDetection, &Settings::detect_budget,
        Parameter::number("detect-budget", {0.01, 10'000}, "",
        "At most this many inputs of the detector for each second of a stream, on average. "
        "Without it, 10 for attention")),
      bind_option(kDetection, &Settings::detect_classes,
        Parameter::text("detect-classes", "LIST", "", "Only these, such as person,car")
        .with_kind(Parameter::Kind::list), parse_names,
        [](const std::vector<std::string>& names) { return joined(names, ","); }),
      bind_option(kDetection, &Settings::detect_confidence,
        Parameter::number("detect-confidence", {0.01, 1}, "",
        "The least that starts an object. Without it, 0.5, or 0.9 for DETR")),
      bind_option(kDetection, &Settings::detect_size, Parameter::text("detect-size", "N|WxH", "",
        "The detector's input, if its file leaves that free"), parse_network_size,
        [](Size size) { return format_size(size); }),

      bind_option(kEvents, &Settings::events, Parameter::output("events", "FILE",
        "When something comes, goes or crosses a line, as JSON Lines; - for standard output, or "
        "mqtt://HOST/TOPIC")),
      bind_option(kEvents, &Settings::zones, Parameter::text("zones", "SHAPES", "",
        "Polygons with events of their own, in shares of the width and the height, as in "
        "'porch=0,0.5 0.6,0.5 0.6,1; drive=...'").with_kind(Parameter::Kind::shapes),
        parse_zones, format_shapes),
      bind_option(kEvents, &Settings::lines, Parameter::text("lines", "SHAPES", "",
        "Lines whose crossings are counted, as in 'gate=0.5,0 0.5,1'")
        .with_kind(Parameter::Kind::shapes), parse_lines, format_shapes),
      bind_option(kEvents, &Settings::event_delay, Parameter::time("event-delay", {0, 3600}, "0.2",
        "How long a place must stay occupied for an event to start")),
      bind_option(kEvents, &Settings::event_gap, Parameter::time("event-gap", {0, 3600}, "1",
        "How long it must stay quiet for the event to end")),

      bind_option("Vision operators", &Settings::stages, Parameter::text("stages", "STAGES", "",
        "Operators to run on each frame, as in 'filter chain=dim ! edges device=cuda:1 ! lines'")
        .with_kind(Parameter::Kind::stages),
        parse_stages, to_text),

      bind_option(kDevices, &Settings::devices, Parameter::text("devices", "LIST", "auto",
        "Such as cpu, or cuda:0,cuda:1; an entry may repeat. auto is every usable GPU, or else "
        "the CPU")
        .with_kind(Parameter::Kind::list).with_words("auto|cpu"),
        devices::parse_device_list, format_devices),
      bind_option(kDevices, &Settings::placement,
        Parameter::choice("placement", "auto|pathways|streams|segments", "auto",
        "What is spread over the devices: the model's stages, the inputs, or parts of one file")),
      device_pin(&Settings::static_device, "static-device",
        "Pin the static pathway to one of the devices"),
      device_pin(&Settings::dynamic_device, "dynamic-device",
        "Pin the dynamic pathway to one of the devices"),
      device_pin(&Settings::appearance_device, "appearance-device",
        "Pin the gaze model's appearance pathway to one of the devices"),
      device_pin(&Settings::fusion_device, "fusion-device",
        "Pin the fusion to one of the devices"),
      device_pin(&Settings::novelty_device, "novelty-device",
        "Pin the novelty model to one of the devices"),
      device_pin(&Settings::recognition_device, "recognition-device",
        "Pin the recognition to one of the devices, and keep other work off that"),

      bind_option(kLive, &Settings::realtime, Parameter::flag("realtime",
        "Read files at their own rate, as if they were cameras: late frames are dropped")),
      bind_option(kLive, &Settings::open_timeout, Parameter::time("open-timeout", kTimeout, "10",
        "How long a camera or a server may take to answer, and then to give a picture")),
      bind_option(kLive, &Settings::read_timeout, Parameter::time("read-timeout", kTimeout, "5",
        "How long a stream may give no picture before it counts as lost")),
      bind_option(kLive, &Settings::reconnects, Parameter::integer("reconnects", {0, 100'000}, "",
        "Give a lost stream up after this many attempts in a row. Without it, never")),
      bind_option(kLive, &Settings::rtsp_transport,
        Parameter::choice("rtsp-transport", "auto|tcp|udp", "auto",
        "What carries the video of an RTSP input; auto tries TCP, then UDP")),
      bind_option(kLive, &Settings::tls_verify,
        Parameter::choice("tls-verify", "warn|strict|off", "warn",
        "Whether a bad TLS certificate gets a warning, is an error, or is not looked for")),
      bind_option(kLive, &Settings::tls_ca, Parameter::text("tls-ca", "FILE", "",
        "The certificates to trust, as PEM, in place of the system's")),
      bind_option(kLive, &Settings::camera_format, Parameter::text("camera-format", "NAME", "",
        "What a USB camera is to send, such as mjpeg, h264 or yuyv422. Without it, what it is "
        "set to"), parse_camera_format, std::identity()),
      bind_option(kLive, &Settings::camera_size, Parameter::text("camera-size", "WxH", "",
        "The size that a USB camera is to send"), parse_frame_size,
        [](Size size) { return format_size(size); }),
      bind_option(kLive, &Settings::camera_rate, Parameter::number("camera-rate", {0.1, 1000}, "",
        "The frames a second that a USB camera is to send")),

      bind_option(kWatching, &Settings::serve, Parameter::text("serve", "[HOST:]PORT", "",
        "Serve a preview page, /metrics and /healthz; the host defaults to 127.0.0.1"),
        parse_address, [](const Address& address) { return to_string(address); }),
      bind_option(kWatching, &Settings::trace, Parameter::output("trace", "FILE",
        "Write a timeline of the stages, which Perfetto opens")),
  };
}

std::span<const Option> own_options(Product product) {
  constexpr std::string_view kReframing = "Reframing";
  static const std::vector<Option> reframing{
      bind_option(kReframing, &Settings::aspect, Parameter::text("aspect", "W:H", "",
        "The crop's shape, as width to height. Without it, that of --output-size, or else 9:16"),
        parse_aspect, format_aspect),
      bind_option(kReframing, &Settings::layout,
        Parameter::choice("layout", "crop|fit|split|auto", "crop",
        "A crop that follows attention; the whole picture over a blurred copy; a split screen for "
        "two people; or for each shot the one that suits it")),
      bind_option(kReframing, &Settings::trim_bars, Parameter::flag("trim-bars",
        "Leave out the black bars around a file's picture")),
      bind_option(kReframing, &Settings::keep_objects, Parameter::flag("keep-objects",
        "Keep the objects of --detect in view, and cut none in two")),
      bind_option(kReframing, &Settings::look_ahead, Parameter::time("look-ahead", {0, 10}, "",
        "Plan only this far ahead, and decode the input once. Without it, whole shots of a file, "
        "and 2 seconds of a stream")),
      bind_option(kReframing, &Settings::save_path, Parameter::output("save-path", "FILE.toml",
        "Write the crop's path as key frames, which can be edited")),
      bind_option(kReframing, &Settings::path, Parameter::output("path", "FILE.toml",
        "Follow such a path, instead of planning one. It may hold {name}")),
      bind_option(kReframing, &Settings::preview, Parameter::flag("preview",
        "Write the whole picture with the crop marked on it"))};
  static const std::vector<Option> encoding{
      bind_option("Encoding for attention", &Settings::strength,
        Parameter::number("strength", {0, 2}, "0.6",
        "How much coarser the rest of the picture is than where people look; 0 is a plain "
        "encode"))};
  return product == Product::reframed ? reframing : encoding;
}
// clang-format on

bool applies_to(Product product, const Option& option) {
  if (product == Product::view) return true;
  if (option.name == "view" || option.name == "opacity") return false;
  if (product != Product::staged) return true;
  return option.name != "maps" && option.group != kRecognition && option.group != kEvents &&
         !option.name.ends_with("-device");
}

void check_pin(std::string_view name, std::optional<devices::DeviceId> pin,
               const Settings& settings) {
  if (!pin || settings.devices.empty()) return;
  if (std::ranges::find(settings.devices, *pin) != settings.devices.end()) return;
  throw UsageError(
      fmt::format("--{} {} is not among the devices; add it to --devices", name, to_string(*pin)));
}

void check_reframing(const Settings& settings) {
  constexpr double kRounding = 0.02;
  if (settings.product != Product::reframed) return;
  if (const std::optional<Size> size = settings.output_size;
      size &&
      std::abs(settings.crop_aspect().value() * size->height / size->width - 1) > kRounding) {
    throw UsageError(fmt::format("--output-size {} is not in the shape {}; leave --aspect out",
                                 format_size(*size), format_aspect(settings.crop_aspect())));
  }
  if (settings.keep_objects && settings.detect.empty()) {
    throw UsageError("--keep-objects needs a detector; add --detect");
  }
  const bool plans =
      settings.layout != LayoutChoice::crop || settings.keep_objects || !settings.save_path.empty();
  if (plans && !settings.path.empty()) {
    throw UsageError(
        "--path says all that is shown; leave --layout, --keep-objects and --save-path out");
  }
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
    static const Option strip_tags = bind_option(
        "Reframing and encoding", &Settings::strip_tags,
        Parameter::flag("strip-tags", "Leave out the input's dates, place, titles and chapters"));
    found.push_back(&strip_tags);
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

void check_novelty(const Settings& settings) {
  if (settings.model != kNoveltyModel) return;
  if (settings.pathway != models::Pathway::fused) {
    throw UsageError("--model novelty has only one map; leave --pathway out");
  }
  if (settings.view == models::View::panel) {
    throw UsageError("--model novelty has only one map, and so no panel; use another --view");
  }
}

void check_consistency(const Settings& settings) {
  if (!settings.tls_ca.empty() && access(settings.tls_ca.c_str(), R_OK) != 0) {
    throw UsageError(fmt::format("--tls-ca: cannot read {}; check the name", settings.tls_ca));
  }
  check_novelty(settings);
  check_reframing(settings);
  if (settings.recognize_on == RecognizeOn::objects && settings.detect.empty()) {
    throw UsageError("--recognize-on objects needs a detector; add --detect");
  }
  check_pin("static-device", settings.static_device, settings);
  check_pin("dynamic-device", settings.dynamic_device, settings);
  check_pin("appearance-device", settings.appearance_device, settings);
  check_pin("fusion-device", settings.fusion_device, settings);
  check_pin("novelty-device", settings.novelty_device, settings);
  check_pin("recognition-device", settings.recognition_device, settings);
  for (const StageSpec& stage : settings.stages) {
    check_pin(fmt::format("stages: {}:", stage.key()), stage.device, settings);
  }
}

}  // namespace pulvinar::options
