#include "media/write/tuning.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/error.h"
#include "media/text.h"
#include "media/threads.h"

namespace pulvinar::media {
namespace {

/// Stands for the quantiser that FFmpeg's own encoders share, which is no named option.
constexpr const char* kQuantiser = "qscale";

constexpr std::string_view kX264Presets =
    "ultrafast superfast veryfast faster fast medium slow slower veryslow placebo";
constexpr std::string_view kNvencPresets = "p1 p2 p3 p4 p5 p6 p7";
constexpr const char* kNvencLive = "tune=ll,zerolatency=1,delay=0,bf=0";

struct Tuning {
  std::string_view encoders;
  const char* quality_option;
  int best_quality;
  int worst_quality;
  int usual_quality;
  const char* preset_option = nullptr;
  std::string_view presets{};
  const char* usual_preset = "";
  const char* always = "";  ///< Further options, as key=value pairs between commas.
  const char* when_live = "";
};

constexpr std::array kTunings{
    Tuning{"libx264 libx264rgb", "crf", 0, 51, 21, "preset", kX264Presets, "veryfast", "",
           "tune=zerolatency"},
    Tuning{"libx265", "crf", 0, 51, 24, "preset", kX264Presets, "veryfast",
           "x265-params=log-level=none", "tune=zerolatency"},
    // FFmpeg's own choice of profile is Main, which has no 8x8 transform.
    Tuning{"h264_nvenc", "cq", 1, 51, 23, "preset", kNvencPresets, "p4", "rc=vbr,b=0,profile=high",
           kNvencLive},
    Tuning{"hevc_nvenc", "cq", 1, 51, 23, "preset", kNvencPresets, "p4", "rc=vbr,b=0", kNvencLive},
    Tuning{"av1_nvenc", "cq", 1, 63, 28, "preset", kNvencPresets, "p4", "rc=vbr,b=0", kNvencLive},
    Tuning{"libvpx-vp9", "crf", 0, 63, 28, "cpu-used", "0 1 2 3 4 5 6 7 8", "6",
           "b=0,row-mt=1,deadline=realtime,lag-in-frames=0"},
    Tuning{"libvpx", "crf", 4, 63, 10, "cpu-used", "0 1 2 3 4 5 6 7 8", "4",
           "b=20M,deadline=realtime,lag-in-frames=0"},
    Tuning{"libsvtav1", "crf", 1, 63, 30, "preset", "0 1 2 3 4 5 6 7 8 9 10 11 12 13", "10"},
    Tuning{"libaom-av1", "crf", 0, 63, 30, "cpu-used", "0 1 2 3 4 5 6 7 8", "8", "b=0,row-mt=1",
           "usage=realtime,lag-in-frames=0"},
    Tuning{"librav1e", "qp", 0, 255, 80, "speed", "0 1 2 3 4 5 6 7 8 9 10", "10"},
    Tuning{"mjpeg mpeg4 mpeg2video mpeg1video msmpeg4 wmv2 flv", kQuantiser, 1, 31, 2, nullptr, "",
           "", "qmin=1"},
};

const Tuning* find_tuning(const AVCodec& encoder) {
  const auto* found = std::ranges::find_if(
      kTunings, [&](const Tuning& tuning) { return is_among(encoder.name, tuning.encoders); });
  return found != kTunings.end() ? found : nullptr;
}

/// Small pictures are watched enlarged, which shows their flaws, and they cost few bytes anyway.
int usual_quality(const Tuning& tuning, Size size) {
  constexpr Size kSmall{320, 240};
  return size.area() < kSmall.area() ? (tuning.usual_quality + tuning.best_quality + 1) / 2
                                     : tuning.usual_quality;
}

}  // namespace

void check_tuning(const AVCodec& encoder, const EncoderOptions& options) {
  const Tuning* tuning = find_tuning(encoder);
  if (options.quality && tuning == nullptr) {
    throw UsageError(fmt::format("{} has no quality to set; leave --quality out", encoder.name));
  }
  if (options.quality &&
      (*options.quality < tuning->best_quality || *options.quality > tuning->worst_quality)) {
    throw UsageError(fmt::format("{} has no quality {}; give --quality from {} (best) to {}",
                                 encoder.name, *options.quality, tuning->best_quality,
                                 tuning->worst_quality));
  }
  if (options.preset.empty()) return;
  if (tuning == nullptr || tuning->preset_option == nullptr) {
    throw UsageError(fmt::format("{} has no presets; leave --preset out", encoder.name));
  }
  if (!is_among(options.preset, tuning->presets)) {
    throw UsageError(fmt::format("{} has no preset '{}'; use one of: {}", encoder.name,
                                 options.preset, tuning->presets));
  }
}

void tune(AVCodecContext& context, const EncoderOptions& options, Dictionary& settings) {
  constexpr double kLiveKeyFrameSeconds = 2;  // How long a viewer who joins may have to wait.
  constexpr int kUsualKeyFrameInterval = 250;
  context.thread_count = options.threads > 0
                             ? options.threads
                             : codec_threads({context.width, context.height}, options.live ? 1 : 2);
  if (options.live) {
    context.thread_type = FF_THREAD_SLICE;
    context.gop_size =
        static_cast<int>(std::ceil(kLiveKeyFrameSeconds * av_q2d(context.framerate)));
  }
  const Tuning* tuning = find_tuning(*context.codec);
  if (tuning == nullptr) return;

  const int quality =
      options.quality.value_or(usual_quality(*tuning, {context.width, context.height}));
  if (std::string_view(tuning->quality_option) == kQuantiser) {
    context.flags |= AV_CODEC_FLAG_QSCALE;
    context.global_quality = quality * FF_QP2LAMBDA;
  } else {
    settings.set(tuning->quality_option, quality);
    if (!options.live) context.gop_size = kUsualKeyFrameInterval;
  }
  if (tuning->preset_option != nullptr) {
    settings.set(tuning->preset_option,
                 options.preset.empty() ? tuning->usual_preset : options.preset);
  }
  av_dict_parse_string(settings.address(), tuning->always, "=", ",", 0);
  if (options.live) av_dict_parse_string(settings.address(), tuning->when_live, "=", ",", 0);
}

}  // namespace pulvinar::media
