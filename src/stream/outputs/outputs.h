#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "media/writer.h"
#include "models/encode/quantiser_map.h"
#include "stream/labels/labeller.h"
#include "stream/outputs/attention.h"
#include "stream/outputs/crew.h"
#include "stream/outputs/easel.h"
#include "stream/outputs/reframer.h"
#include "stream/sinks/maps_writer.h"
#include "stream/sinks/metadata_writer.h"
#include "stream/sources/source.h"

namespace pulvinar::stream {

/// The ordered end of a stream: it follows and names the regions, runs the stages, draws, and
/// writes each frame to every output. Any of that may block, so it belongs on the job's own thread.
class Outputs {
 public:
  /// Opens them all. Records go to `shared_metadata`, if that is not null.
  Outputs(const Context& run, const Job& job, const SourceInfo& source,
          MetadataWriter* shared_metadata);

  /// Also those that reframing holds back until `commit`.
  [[nodiscard]] std::int64_t frames() const {
    return frames_ + (reframer_ ? reframer_->held() : 0);
  }

  /// After a DeviceError the frame is in no output, and may be written again.
  void write(Item item);

  /// Finishes every output, and only then gives each its name.
  void commit(const media::PassthroughPackets& trailing);

 private:
  void write_due_frames();
  void write_now(const Item& item, const std::optional<models::Crop>& crop);
  void draw(const Item& item, const models::Layers& layers);
  void encode_picture(const Item& item, const std::optional<models::Crop>& crop);
  Easel& easel_for(const media::Frame& frame);
  [[nodiscard]] Record record_of(const Item& item, const std::optional<models::Crop>& crop,
                                 const Crew::Findings& found) const;

  const Context& run_;
  const Job& job_;
  SourceInfo source_;
  StageClock track_clock_;
  StageClock encode_clock_;
  StageClock write_clock_;

  Attention attention_;
  std::optional<Labeller> labeller_;
  std::optional<Crew> crew_;
  std::map<const Unit*, std::optional<Easel>> easels_;
  std::optional<Reframer> reframer_;
  std::optional<models::QuantiserMap> quantiser_map_;
  std::int64_t frames_ = 0;

  std::optional<media::Writer> video_;
  std::optional<MetadataWriter> own_metadata_;
  MetadataWriter* metadata_;
  std::optional<MapsWriter> maps_;
};

}  // namespace pulvinar::stream
