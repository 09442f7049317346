#include "core/log.h"
#include "stream/sinks/event_record.h"
#include "stream/sinks/metadata_writer.h"
#include "stream/sinks/mqtt_publisher.h"
#include "stream/sinks/sinks.h"

namespace pulvinar::stream {
namespace {

/// Where one stream's events go.
class EventOutput {
 public:
  virtual ~EventOutput() = default;
  virtual void send(std::string json) = 0;
  virtual void finish() {}
  virtual void commit() {}
};

class EventFile final : public EventOutput {
 public:
  /// `shared` is null unless other streams write to the file too.
  EventFile(const std::string& target, const SinkOptions& options, MetadataWriter* shared)
      : writer_(shared != nullptr ? *shared : own_.emplace(target, options)) {
    writer_.write_lines({});  // The first event may be hours away.
  }

  void send(std::string json) override { writer_.write_lines(json + '\n'); }
  void finish() override {
    if (own_) own_->finish();
  }
  void commit() override {
    if (own_) own_->commit();
  }

 private:
  std::optional<MetadataWriter> own_;
  MetadataWriter& writer_;
};

/// A file waits for the broker, and fails without it. A live stream does neither.
class EventTopic final : public EventOutput {
 public:
  EventTopic(std::shared_ptr<MqttPublisher> publisher, std::string name, bool live)
      : publisher_(std::move(publisher)), name_(std::move(name)), live_(live) {}

  void send(std::string json) override {
    if (!live_ && publisher_->is_full()) publisher_->flush();
    publisher_->publish(name_, std::move(json));
  }

  void finish() override {
    try {
      publisher_->flush();
    } catch (const Error& error) {
      if (!live_) throw;
      log::warning("{}", error.what());
    }
  }

 private:
  std::shared_ptr<MqttPublisher> publisher_;
  std::string name_;
  bool live_;
};

class EventsSink final : public Sink {
 public:
  EventsSink(const Job& job, RegionSlot things, models::EventSettings settings, bool live,
             std::unique_ptr<EventOutput> output)
      : stream_(job.stream),
        name_(job.name),
        things_(things),
        live_(live),
        detector_(std::move(settings)),
        output_(std::move(output)) {}

  void write(const FrameContext& frame) override {
    const models::Moment now{frame.time(),
                             live_ ? std::optional(wall_clock_time(frame)) : std::nullopt};
    send(detector_.update(now, frame.size, frame.get(things_)));
  }

  void finish(const media::PassthroughPackets& /*trailing*/) override {
    send(detector_.finish());
    output_->finish();
  }

  void commit() override { output_->commit(); }

 private:
  void send(const std::vector<models::Event>& events) {
    for (const models::Event& event : events) output_->send(event_json(event, stream_, name_));
  }

  int stream_;
  std::string name_;
  RegionSlot things_;
  bool live_;
  models::EventDetector detector_;
  std::unique_ptr<EventOutput> output_;
};

}  // namespace

std::optional<SinkDescriptor> events_sink(const SinkSetup& setup) {
  const std::string& target = setup.job.events_output;
  if (target.empty()) return std::nullopt;
  const options::Settings& settings = setup.settings;
  const auto publisher =
      is_mqtt_address(target)
          ? setup.publishers.get(target, settings.connection().tls, settings.open_timeout)
          : nullptr;
  const RegionSlot things = setup.record.things();
  const auto open = [publisher, things, job = setup.job, rules = settings.event_settings(),
                     shared = setup.shared.events,
                     options = setup.file_options()](const SourceInfo& source) {
    const bool live = source.format.live;
    std::unique_ptr<EventOutput> output;
    if (publisher) {
      output = std::make_unique<EventTopic>(publisher, job.name, live);
    } else {
      output = std::make_unique<EventFile>(job.events_output, options(source), shared);
    }
    return std::make_unique<EventsSink>(job, things, rules, live, std::move(output));
  };
  return SinkDescriptor{.name = "events", .reads = {things}, .open = open};
}

}  // namespace pulvinar::stream
