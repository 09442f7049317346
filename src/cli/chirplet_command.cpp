#include <fmt/core.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "cli/desk.h"
#include "cli/parameters.h"
#include "cli/signal_text.h"
#include "core/error.h"
#include "core/text.h"
#include "media/sound.h"
#include "operators/chirps.h"
#include "operators/illustrations.h"

namespace pulvinar::cli {
namespace {

constexpr models::Parameter kSampleRate{"sample-rate", "HZ", "",
                                        "Samples a second. Without it, a sound file's own, or 1"};

bool is_sound_name(const std::string& name) {
  const std::string ending = lower_case(std::filesystem::path(name).extension().string());
  return std::string_view(".wav .w64 .flac .aif .aiff .ogg .opus .mp3 ").find(ending + ' ') !=
             std::string_view::npos &&
         !ending.empty();
}

media::Sound read_signal(const std::string& input) {
  constexpr std::size_t kMostBytes = 32 * operators::Signal::kMostSamples;
  if (is_sound_name(input)) return media::read_sound(input, operators::Signal::kMostSamples);
  std::ifstream file;
  if (input != "-") file.open(input, std::ios::binary);
  std::istream& source = input == "-" ? std::cin : file;
  std::string bytes;
  for (std::string block(1U << 16U, '\0'); source;) {
    bytes.append(block, 0, source.read(block.data(), std::ssize(block)).gcount());
    if (bytes.size() > kMostBytes)
      throw Error(fmt::format("{} is too long; cut it into parts", input));
  }
  if (!source.eof()) {
    throw Error(fmt::format("cannot read {}: {}; check the path", input,
                            std::generic_category().message(errno)));
  }
  return {parse_signal(bytes, input), 1};
}

ExitStatus run_chirplet(const Arguments& arguments) {
  if (arguments.settings.inputs.size() != 1) {
    throw UsageError("chirplet needs one signal: pulvinar chirplet SIGNAL.wav -o OUT.png");
  }
  const operators::ChirpSettings settings(choices_in(arguments, operators::kChirpParameters));
  const double given_rate =
      arguments.has(kSampleRate.name)
          ? choices_in(arguments, {&kSampleRate, 1}).number(kSampleRate.name, 1e-9, 1e15)
          : 0;
  Desk desk(arguments, {".json"});
  const media::Sound sound = read_signal(arguments.settings.inputs[0]);
  const operators::Signal signal{sound.samples, given_rate > 0 ? given_rate : sound.rate};
  const std::vector<Chirp> chirps = operators::find_chirps(desk.context(), signal, settings);
  if (desk.wants_picture())
    desk.write(operators::draw_chirps(desk.context(), signal, settings, chirps));

  Json list = Json::array();
  std::string table = fmt::format("{:>12} {:>14} {:>14} {:>12}\n", "Time, s", "Frequency, Hz",
                                  "Rate, Hz/s", "Amplitude");
  for (const Chirp& chirp : chirps) {
    list.push_back({{"time", chirp.time},
                    {"frequency", chirp.frequency},
                    {"rate", chirp.rate},
                    {"duration", chirp.duration},
                    {"amplitude", chirp.amplitude}});
    table += fmt::format("{:12.5g} {:14.5g} {:14.4g} {:12.3g}\n", chirp.time, chirp.frequency,
                         chirp.rate, chirp.amplitude);
  }
  desk.report({{"schema", 1},
               {"samples", signal.samples.size()},
               {"sample_rate", signal.rate},
               {"window", settings.window_for(signal)},
               {"chirps", list}},
              table);
  return ExitStatus::done;
}

}  // namespace

Command chirplet_command() {
  constexpr Flag kChartFlag{"output", "FILE",
                            "The chirps on a picture of time and frequency, or the report as .json",
                            'o'};
  constexpr Flag kRateFlag{kSampleRate.name, kSampleRate.placeholder, kSampleRate.help};
  return {.name = "chirplet",
          .summary = "Find tones that glide, in a sound or a column of numbers",
          .operands = "SIGNAL",
          .options = desk_options(),
          .flags = flags_for(operators::kChirpParameters, {kRateFlag, kChartFlag, kJsonFlag}),
          .examples = {{"A bird's song", "pulvinar chirplet song.wav --count 100 -o song.png"},
                       {"One number a line, through the Wigner-Ville distribution",
                        "pulvinar chirplet bat.txt --sample-rate 142857 --method wigner --json"}},
          .run = run_chirplet};
}

}  // namespace pulvinar::cli
