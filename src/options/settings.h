#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "devices/device_id.h"
#include "media/reader.h"
#include "models/detection/detection_settings.h"
#include "models/events/event_detector.h"
#include "models/saliency/analysis_size.h"
#include "models/view/view.h"
#include "options/stage_spec.h"

namespace pulvinar::options {

/// Any other value of `Settings::model` is the path of a model's file.
inline constexpr std::string_view kGazeModel = "gaze";
inline constexpr std::string_view kClassicModel = "classic";
inline constexpr std::string_view kNoveltyModel = "novelty";

enum class Placement { automatic, pathways, streams, segments };

enum class RecognizeOn { regions, objects };

enum class LayoutChoice { crop, fit, split, automatic };  ///< As models::Layout, and one more.

/// What the output video is. The command decides it.
enum class Product {
  view,      ///< The saliency, drawn as `Settings::view` says.
  reframed,  ///< A crop of the picture that follows attention.
  encoded,   ///< The picture itself, with the bits spent where people look.
  staged,    ///< The picture with what the stages draw. The model runs only if one needs it.
};

/// Where to listen. An IPv6 host has no brackets; port 0 asks for a free one.
struct Address {
  std::string host = "127.0.0.1";
  int port = 0;

  friend bool operator==(const Address&, const Address&) = default;
};

/// All that a run can be told. options/table.cpp gives each member's name, range and meaning. An
/// empty string means "not given", and times are in seconds.
struct Settings {
  // As the user wrote them: folders and {name} are still to be expanded.
  std::vector<std::string> inputs;
  std::string output;
  std::string meta;
  std::string maps;
  std::string events;
  bool overwrite = false;
  bool skip_existing = false;
  bool recursive = false;
  bool default_output = true;  ///< No option: a caller that takes the results itself wants none.

  std::optional<int> video_track;  ///< Among the video tracks, from 0.
  double start = 0;
  std::optional<double> duration;
  std::optional<double> fps;
  media::DecoderChoice decoder = media::DecoderChoice::automatic;

  std::string model{kGazeModel};
  bool no_centre_prior = false;
  models::Pathway pathway = models::Pathway::fused;
  models::SizeRequest size = models::LongerSide{};
  double hold = 60;  ///< These three are for the novelty model.
  double sensitivity = 0.5;
  double min_area = 0.1;  ///< In percent of the picture.
  std::vector<models::Shape> masks{};
  std::string recognize;  ///< A recogniser's file.
  RecognizeOn recognize_on = RecognizeOn::regions;
  std::vector<StageSpec> stages{};

  std::string detect{};  ///< A detector's file, or its description's.
  models::DetectOn detect_on = models::DetectOn::attention;
  std::optional<double> detect_budget{};
  std::vector<std::string> detect_classes{};
  std::optional<double> detect_confidence{};
  std::optional<Size> detect_size{};

  std::vector<models::Shape> zones{};
  std::vector<models::Shape> lines{};
  double event_delay = 0.2;
  double event_gap = 1;

  Product product = Product::view;
  models::View view = models::View::overlay;
  double opacity = 0.7;
  std::string codec;
  std::optional<int> quality;  ///< As x264's CRF: lower is better.
  std::string preset;
  std::optional<Size> output_size{};

  std::optional<Ratio> aspect{};
  LayoutChoice layout = LayoutChoice::crop;
  bool trim_bars = false;
  bool keep_objects = false;
  std::optional<double> look_ahead{};
  std::string save_path{};
  std::string path{};
  bool preview = false;
  double strength = 0.6;
  bool strip_tags = false;

  std::vector<devices::DeviceId> devices;  ///< Empty for the automatic choice.
  Placement placement = Placement::automatic;
  std::optional<devices::DeviceId> static_device;  ///< These six pin a stage to one of `devices`.
  std::optional<devices::DeviceId> dynamic_device;
  std::optional<devices::DeviceId> appearance_device;
  std::optional<devices::DeviceId> fusion_device;
  std::optional<devices::DeviceId> novelty_device;
  std::optional<devices::DeviceId> recognition_device;

  bool realtime = false;    ///< Files are paced at their own rate, and treated as live.
  bool is_service = false;  ///< No option: an address that is down at the start is tried again.
  double open_timeout = 10;
  double read_timeout = 5;
  std::optional<int> reconnects;  ///< Failed attempts in a row before giving up; none for no limit.
  media::RtspTransport rtsp_transport = media::RtspTransport::automatic;
  media::TlsVerify tls_verify = media::TlsVerify::warn;
  std::string tls_ca;
  std::string camera_format;
  std::optional<Size> camera_size;
  std::optional<double> camera_rate;

  std::optional<Address> serve;
  std::string trace;

  // Only `watch` has these: see watch/config/rig_options.cpp.
  bool loop = false;
  std::string mqtt;
  std::string record;
  double record_length = 60;
  std::string store;
  double clip_before = 5;
  double clip_after = 2;
  double clip_length = 60;
  std::optional<double> keep_days;
  std::optional<double> keep_gigabytes;
  std::string api_token;
  std::string api_state;

  /// Whether the output video is drawn as `view` says.
  [[nodiscard]] bool shows_view() const {
    return product == Product::view || product == Product::staged;
  }

  [[nodiscard]] std::array<std::optional<devices::DeviceId>, 5> model_pins() const {
    return {static_device, dynamic_device, appearance_device, fusion_device, novelty_device};
  }

  [[nodiscard]] Ratio crop_aspect() const {
    return aspect.value_or(output_size ? Ratio{output_size->width, output_size->height}
                                       : Ratio{9, 16});
  }

  [[nodiscard]] media::ConnectionOptions connection() const {
    return {rtsp_transport,
            {tls_verify, tls_ca},
            {camera_format, camera_size, camera_rate},
            false,
            reconnects != 0};
  }

  [[nodiscard]] models::EventSettings event_settings() const {
    return {zones, lines, event_delay, event_gap};
  }

  friend bool operator==(const Settings&, const Settings&) = default;
};

}  // namespace pulvinar::options
