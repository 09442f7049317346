#include "media/read/live/live_timeline.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <random>
#include <tuple>
#include <vector>

namespace pulvinar::media {
namespace {

using Curve = std::function<double(double)>;

double same(double time) {
  return time;
}

Curve stepping(double at, double by) {
  return [=](double time) { return time >= at ? time + by : time; };
}

Curve running_at(double rate) {
  return [=](double time) { return time * rate; };
}

Curve jittering(double range) {
  return [=, random = std::mt19937(1)](double time) mutable {
    return time + std::uniform_real_distribution(0.0, range)(random);
  };
}

/// Nothing gets through for the last `pause` of each `period`, and then all of it does.
Curve stalling(double period, double pause) {
  return [=](double time) {
    const double end = (std::floor(time / period) + 1) * period;
    return time > end - pause ? end : time;
  };
}

Curve in_bundles(double length) {
  return [=](double time) { return (std::floor(time / length + 1e-9) + 1) * length; };
}

/// An HLS player starts with three segments, and learns of each further one up to half of one late.
Curve in_segments(double length) {
  return [=](double time) {
    const double end = std::max(in_bundles(length)(time), 3 * length);
    return end + std::fmod(end * 0.37, length / 2) + (time - end) / 100;
  };
}

/// A lead that swings between 0 and `most`.
Curve swinging(double most, double period, double phase) {
  return [=](double time) {
    return time - most / 2 * (1 + std::sin(2 * std::numbers::pi * (time / period + phase)));
  };
}

/// A lead that changes steadily for a while from the start.
Curve ramping(double from, double to, double seconds) {
  return [=](double time) { return time - std::lerp(from, to, std::min(time / seconds, 1.0)); };
}

/// A channel of constant rate that may run a second ahead. Key pictures are large, and scenes
/// differ.
Curve buffering(unsigned seed) {
  return [random = std::mt19937(seed), lead = 0.5, scene = 1.0, count = 0](double time) mutable {
    if (random() % 50 == 0) scene = std::uniform_real_distribution(0.6, 1.2)(random);
    const double size = count++ % 20 == 0 ? 4 : std::uniform_real_distribution(0.7, 1.1)(random);
    lead = std::clamp(lead + 0.1 * (1 - scene * size), 0.05, 1.0);
    return time - lead;
  };
}

/// Each curve is a function of the time at which something happened in front of the camera.
struct SimulatedCamera {
  double interval = 0.1;
  bool has_clock = true;
  bool has_sound = true;
  Curve picture_stamp = same;
  Curve sound_stamp = same;
  Curve arrival = same;
  Curve picture_sent = same;  ///< When the muxer passes it to the network.
  Curve sound_sent = same;
  double seconds = 60;
  double sound_rate = 1;  ///< Samples sent, over those that it claims to send.
  std::function<bool(double)> loses_sound = [](double) { return false; };
  std::function<bool(double)> loses_picture = [](double) { return false; };
  LiveTimeline::Source source{};
};

/// What a camera's stream looks like on the timeline.
class Playback {
 public:
  explicit Playback(SimulatedCamera camera) {
    constexpr double kSoundPacket = 0.04;
    std::vector<std::tuple<double, double, bool>> events;
    for (int i = 0; i * camera.interval < camera.seconds; ++i) {
      const double time = i * camera.interval;
      if (!camera.loses_picture(time)) events.emplace_back(camera.picture_sent(time), time, false);
    }
    for (int i = 0; camera.has_sound && i * kSoundPacket < camera.seconds * camera.sound_rate;
         ++i) {
      const double time = i * kSoundPacket / camera.sound_rate;
      if (!camera.loses_sound(time)) events.emplace_back(camera.sound_sent(time), time, true);
    }
    std::ranges::sort(events);

    camera.source.interval = camera.interval;
    LiveTimeline timeline(camera.source);
    double arrival = 0;
    for (const auto& [sent, time, is_sound] : events) {
      arrival = std::max(arrival, camera.arrival(sent));
      if (!is_sound) {
        std::optional<double> stamp;
        if (camera.has_clock) stamp = 100 + camera.picture_stamp(time);
        pictures_.push_back({time, timeline.place({{}, stamp, arrival}).value()});
        continue;
      }
      const double stamp = 100 + camera.sound_stamp(time * camera.sound_rate);
      const std::optional<double> placed = timeline.place({1, stamp, arrival, kSoundPacket});
      const bool follows =
          placed &&
          (sounds_.empty() || std::abs(*placed - sounds_.back().placed - kSoundPacket) < 1e-6);
      breaks_ += follows ? 0 : 1;
      if (placed) sounds_.push_back({time, *placed});
    }
  }

  /// Gaps and cuts in the sound.
  [[nodiscard]] int breaks() const { return breaks_; }

  /// The most that a picture from `begin` on is off its true time.
  [[nodiscard]] double error(double begin = 0) const {
    return worst(begin, [](const Event& picture) { return picture.error(); });
  }

  /// The most that a picture from `begin` on is off the sound that goes with it.
  [[nodiscard]] double skew(double begin = 0) const {
    return worst(begin, [&](const Event& picture) {
      const auto sound = std::ranges::lower_bound(sounds_, picture.time, {}, &Event::time);
      return sound == sounds_.end() ? 0 : picture.error() - sound->error();
    });
  }

  [[nodiscard]] bool rises() const {
    return std::ranges::adjacent_find(pictures_, std::greater_equal{}, &Event::placed) ==
           pictures_.end();
  }

 private:
  struct Event {
    double time;
    double placed;

    [[nodiscard]] double error() const { return placed - time; }
  };

  [[nodiscard]] double worst(double begin, const std::function<double(const Event&)>& of) const {
    double most = 0;
    for (const Event& picture : pictures_) {
      if (picture.time >= begin) most = std::max(most, std::abs(of(picture)));
    }
    return most;
  }

  std::vector<Event> pictures_;
  std::vector<Event> sounds_;
  int breaks_ = 0;
};

constexpr double kExact = 1e-6;
constexpr double kInStep = 0.1;

TEST(LiveTimeline, KeepsTrueTimestampsWhateverTheNetworkDoes) {
  const Curve cached = [](double time) { return std::max(time, 4 + time / 10); };
  for (const Curve& arrival :
       {Curve(same), jittering(0.05), stalling(5, 2), stalling(2, 1.5), stalling(1, 0.9), cached}) {
    for (const bool has_sound : {true, false}) {
      const Playback played({.has_sound = has_sound, .arrival = arrival});
      EXPECT_LT(played.error(), kExact);
      EXPECT_LT(played.skew(), kExact);
      EXPECT_EQ(played.breaks(), 0);
    }
  }
}

TEST(LiveTimeline, ALastingDelayLeavesSoundWhole) {
  const Curve congested = [](double time) {
    return time > 10 && time < 20 ? std::min(time + (time - 10) / 5, 22.0) : time;
  };
  for (const Curve& arrival : {stepping(10.23, 0.3), stepping(10, 2), congested}) {
    const Playback played({.arrival = arrival});
    EXPECT_LT(played.skew(), kInStep);
    EXPECT_EQ(played.breaks(), 0);
  }
}

TEST(LiveTimeline, AStreamThatIsSentAtOnceKeepsItsTimes) {
  EXPECT_LT(Playback({.has_sound = false, .arrival = running_at(0.1)}).error(), kExact);
}

constexpr LiveTimeline::Source kRtp{};
constexpr LiveTimeline::Source kFlv{.tolerance = 0.25, .shared_clock = true};
constexpr LiveTimeline::Source kTransportStream{.tolerance = 1, .shared_clock = true};
constexpr LiveTimeline::Source kHls{.tolerance = 30, .shared_clock = true, .comes_in_bursts = true};

TEST(LiveTimeline, MendsAJumpOnEitherTrackOrBoth) {
  for (const LiveTimeline::Source& source : {kRtp, kFlv, kTransportStream}) {
    for (const double by : {-3600.0, -5.0, -0.5, -0.2, 0.2, 0.5, 5.0, 3600.0}) {
      for (const int tracks : {1, 2, 3}) {
        SCOPED_TRACE(testing::Message() << by << " s on " << tracks << ", " << source.tolerance);
        const Playback played({.picture_stamp = stepping(3, (tracks & 1) != 0 ? by : 0),
                               .sound_stamp = stepping(3, (tracks & 2) != 0 ? by : 0),
                               .source = source});
        EXPECT_LT(played.error(), kExact);
        EXPECT_LT(played.skew(), kExact);
        EXPECT_EQ(played.breaks(), 0);
      }
    }
  }
}

TEST(LiveTimeline, APictureThatPausesKeepsItsTimesWhenItIsHeldBack) {
  const auto is_idle = [](double time) { return std::fmod(time + 0.01, 10) > 5; };
  const auto is_left_out = [=](double time) {
    return is_idle(time) && std::fmod(time + 0.01, 0.5) > 0.05;
  };
  const Curve with_the_next = [=](double time) {
    for (time += 0.1; is_left_out(time);) time += 0.1;
    return time;
  };
  const Playback played({.has_sound = false,
                         .arrival = with_the_next,
                         .loses_picture = is_left_out,
                         .source = kTransportStream});
  EXPECT_LT(played.error(), kExact);
}

TEST(LiveTimeline, MendsAStepTooSmallToStandOut) {
  for (const double by : {-0.15, 0.095}) {
    const Playback played({.interval = 0.2, .picture_stamp = stepping(5, by)});
    EXPECT_LT(played.skew(9), 0.05);
    EXPECT_EQ(played.breaks(), 0);
  }
}

TEST(LiveTimeline, FollowsAPictureClockOfTheWrongRate) {
  for (const double rate : {0.2, 0.5, 0.84, 0.97, 0.995, 1.005, 1.03, 1.2, 1.6}) {
    SCOPED_TRACE(rate);
    const Playback played({.picture_stamp = running_at(rate)});
    EXPECT_LT(played.skew(rate < 1.5 ? 6 : 15), kInStep);
    EXPECT_EQ(played.breaks(), 0);
    EXPECT_TRUE(played.rises());
    EXPECT_LT(Playback({.has_sound = false, .picture_stamp = running_at(rate)}).error(15), 0.3);
  }
}

void expect_untouched(const Playback& played) {
  EXPECT_LT(played.error(), kExact);
  EXPECT_LT(played.skew(), kExact);
  EXPECT_EQ(played.breaks(), 0);
}

TEST(LiveTimeline, AMuxersLeadIsNoDrift) {
  std::vector<Curve> leads = {same, ramping(0, 0.9, 3), ramping(0, 0.9, 15), ramping(0.9, 0, 15),
                              ramping(0.2, 0.4, 10)};
  for (const double period : {3.3, 7.0, 20.0, 40.0}) {
    for (const double phase : {0.0, 0.25, 0.5, 0.75}) leads.push_back(swinging(0.9, period, phase));
  }
  for (unsigned seed = 0; seed < 20; ++seed) leads.push_back(buffering(seed));
  for (std::size_t i = 0; i < leads.size(); ++i) {
    for (const Curve& sound : {Curve(same), in_bundles(0.36)}) {
      SCOPED_TRACE(i);
      SimulatedCamera camera{.arrival = jittering(0.03),
                             .picture_sent = leads[i],
                             .sound_sent = sound,
                             .seconds = 300,
                             .source = kTransportStream};
      expect_untouched(Playback(camera));
      camera.arrival = in_segments(2);
      camera.source = kHls;
      expect_untouched(Playback(camera));
    }
  }
}

TEST(LiveTimeline, BundlesAndSegmentsAreNoDrift) {
  for (const double length : {0.1, 0.21, 0.5, 0.9}) {
    for (const Curve& arrival : {Curve(same), jittering(0.1), stalling(5, 2)}) {
      for (const LiveTimeline::Source& source : {kFlv, kTransportStream}) {
        if (length > source.tolerance) continue;
        SCOPED_TRACE(testing::Message() << length << " s, " << source.tolerance);
        expect_untouched(Playback({.arrival = arrival,
                                   .sound_sent = in_bundles(length),
                                   .seconds = 300,
                                   .source = source}));
      }
    }
  }
  for (const double length : {1.0, 2.0, 6.0}) {
    SCOPED_TRACE(length);
    SimulatedCamera camera{.arrival = in_segments(length), .seconds = 300, .source = kHls};
    expect_untouched(Playback(camera));
    camera.loses_sound = [](double time) { return std::fmod(time + 0.01, 7) > 3; };
    EXPECT_LT(Playback(camera).error(), kExact);
  }
}

TEST(LiveTimeline, ALeadThatLookedLikeADriftIsForgiven) {
  SimulatedCamera camera{
      .picture_sent = ramping(0, 0.6, 40), .seconds = 120, .source = kTransportStream};
  EXPECT_LT(Playback(camera).skew(80), kInStep);
  camera.arrival = in_segments(2);
  camera.source = kHls;
  EXPECT_LT(Playback(camera).skew(80), kInStep);
}

/// Streams whose lead is steady.
std::vector<SimulatedCamera> muxed_cameras() {
  return {{.arrival = jittering(0.02), .source = kFlv},
          {.arrival = jittering(0.02), .source = kTransportStream},
          {.picture_sent = stepping(0, -0.7),
           .sound_sent = in_bundles(0.36),
           .source = kTransportStream},
          {.arrival = in_segments(2), .source = kHls}};
}

TEST(LiveTimeline, ASlowDriftInAContainerNeverShows) {
  for (SimulatedCamera camera : muxed_cameras()) {
    for (const double rate : {0.998, 0.9997, 1.0003, 1.002}) {
      SCOPED_TRACE(testing::Message() << rate << ", " << camera.source.tolerance);
      camera.picture_stamp = running_at(rate);
      camera.seconds = 900;
      const Playback played(camera);
      EXPECT_LT(played.skew(), kInStep);
      EXPECT_EQ(played.breaks(), 0);
    }
  }
}

TEST(LiveTimeline, AFastDriftInAContainerIsMendedForGood) {
  for (SimulatedCamera camera : muxed_cameras()) {
    for (const double rate : {0.5, 0.84, 0.97, 0.99, 1.01, 1.03, 1.2}) {
      SCOPED_TRACE(testing::Message() << rate << ", " << camera.source.tolerance);
      camera.picture_stamp = running_at(rate);
      camera.seconds = 300;
      const Playback played(camera);
      EXPECT_LT(played.skew(camera.source.comes_in_bursts ? 35 : 25), kInStep);
      EXPECT_EQ(played.breaks(), 0);
      EXPECT_TRUE(played.rises());
    }
  }
}

TEST(LiveTimeline, ASlowClockCannotPassForALostLead) {
  EXPECT_LT(Playback({.picture_stamp = running_at(0.84), .source = kTransportStream}).skew(5),
            kInStep);
}

TEST(LiveTimeline, OneWrongClockForBothTracksGivesWayToTheSamples) {
  for (SimulatedCamera camera : muxed_cameras()) {
    camera.picture_stamp = camera.sound_stamp = running_at(0.97);
    const int early_breaks = Playback(camera).breaks();
    camera.seconds = 300;
    const Playback played(camera);
    EXPECT_LT(played.skew(35), kInStep);
    EXPECT_EQ(played.breaks(), early_breaks);
  }
}

TEST(LiveTimeline, ADriftThatStartsLateIsMendedOnceNoLeadExplainsIt) {
  for (SimulatedCamera camera : muxed_cameras()) {
    camera.picture_stamp = [](double time) { return time - std::max(time - 60, 0.0) * 0.03; };
    camera.seconds = 300;
    const Playback played(camera);
    EXPECT_LT(played.skew(), camera.source.comes_in_bursts ? 1.7 : 1.1);
    EXPECT_LT(played.skew(120), kInStep);
    EXPECT_EQ(played.breaks(), 0);
  }
}

TEST(LiveTimeline, AClockThatHasProvedWrongIsWatchedClosely) {
  const Curve twice = [](double time) {
    return time - std::clamp(time - 10, 0.0, 12.0) / 10 - std::clamp(time - 60, 0.0, 20.0) / 100;
  };
  for (const LiveTimeline::Source& source : {kFlv, kTransportStream}) {
    const Playback played({.picture_stamp = twice, .seconds = 120, .source = source});
    EXPECT_LT(played.skew(25), kInStep);
    EXPECT_EQ(played.breaks(), 0);
  }
}

TEST(LiveTimeline, FollowsAClockThatStandsStill) {
  EXPECT_LT(Playback({.has_sound = false, .picture_stamp = running_at(0)}).error(10), kInStep);
}

TEST(LiveTimeline, CountsSamplesWhateverTheirTimestampsSay) {
  for (const Curve& stamp : {jittering(0.06), jittering(0.2), running_at(0.84), running_at(1.2)}) {
    const Playback played({.sound_stamp = stamp});
    EXPECT_LT(played.skew(), kInStep);
    EXPECT_EQ(played.breaks(), 0);
  }
}

TEST(LiveTimeline, ThePictureFollowsSoundThatIsALittleFastOrSlow) {
  for (const double rate : {0.99, 0.999, 1.001, 1.01}) {
    const Playback played({.sound_rate = rate});
    EXPECT_LT(played.skew(), kInStep) << rate;
    EXPECT_EQ(played.breaks(), 0) << rate;
  }
}

TEST(LiveTimeline, WhatIsLostStaysAGap) {
  const auto lost = [](double time) { return time > 10 && time < 13; };
  const Playback played({.loses_sound = lost, .loses_picture = lost});
  EXPECT_LT(played.error(), kExact);
  EXPECT_LT(played.skew(), kExact);
  EXPECT_EQ(played.breaks(), 1);
}

TEST(LiveTimeline, ARestartKeepsItsPause) {
  const auto lost = [](double time) { return time > 10 && time < 13; };
  const Playback played({.picture_stamp = stepping(12, -13),
                         .sound_stamp = stepping(12, -50),
                         .loses_sound = lost,
                         .loses_picture = lost});
  EXPECT_LT(played.error(), kExact);
  EXPECT_LT(played.skew(), kExact);
}

TEST(LiveTimeline, LostPacketsOfSoundDoNotAddUp) {
  const auto lost = [](double time) { return std::fmod(time + 0.01, 5) < 0.04 && time > 1; };
  for (const LiveTimeline::Source& source : {kRtp, kTransportStream}) {
    EXPECT_LT(Playback({.loses_sound = lost, .source = source}).skew(), kInStep);
  }
}

TEST(LiveTimeline, SoundThatStartsLateAtZeroIsPlacedByItsArrival) {
  const Playback played(
      {.sound_stamp = stepping(0, -2), .loses_sound = [](double time) { return time < 2; }});
  EXPECT_LT(played.skew(), kExact);
}

TEST(LiveTimeline, TracksThatHadDivergedAreAlignedByArrivalOnTheNextConnection) {
  for (const double apart : {-4.0, -0.5, 0.5, 4.0}) {
    SimulatedCamera camera{.sound_stamp = stepping(0, apart), .source = kFlv};
    EXPECT_NEAR(Playback(camera).skew(), std::abs(apart), kInStep);
    camera.source.had_diverged = true;
    EXPECT_LT(Playback(camera).skew(), kInStep);
  }
}

TEST(LiveTimeline, AJumpAmongTheFirstPacketsLeavesTheTracksTogether) {
  for (const double jump : {-600.0, 8.0, 4294967.296}) {
    for (const bool of_sound : {false, true}) {
      std::vector<LiveTimeline::Packet> first;
      for (int step = 0; step < 8; ++step) {
        const double time = step * 0.1;
        const double shift = step >= 4 ? jump : 0;
        first.push_back({std::nullopt, time + (of_sound ? 0 : shift), time});
        first.push_back({0, time + (of_sound ? shift : 0), time, 0.1});
      }
      LiveTimeline timeline(kFlv);
      for (const LiveTimeline::Packet& packet : first) timeline.preview(packet);
      for (const LiveTimeline::Packet& packet : first) {
        EXPECT_NEAR(timeline.place(packet).value_or(-1), packet.arrival, kInStep) << jump;
      }
    }
  }
}

TEST(LiveTimeline, PicturesWithoutAClockTakeTheirArrivals) {
  EXPECT_LT(Playback({.interval = 0.2, .has_clock = false, .has_sound = false}).error(), kExact);
  EXPECT_TRUE(
      Playback({.has_clock = false, .has_sound = false, .arrival = stalling(5, 2)}).rises());
}

}  // namespace
}  // namespace pulvinar::media
