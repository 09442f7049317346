#include "stream/sinks/maps_writer.h"
#include "stream/sinks/sinks.h"

namespace pulvinar::stream {
namespace {

class MapsSink final : public Sink {
 public:
  MapsSink(const std::string& target, Size size, const SinkOptions& options)
      : writer_(target, size, options) {}

  void write(const FrameContext& frame) override { writer_.write(frame.get(kMap)->view()); }
  void finish(const media::PassthroughPackets& /*trailing*/) override { writer_.finish(); }
  void commit() override { writer_.commit(); }

 private:
  MapsWriter writer_;
};

}  // namespace

std::optional<SinkDescriptor> maps_sink(const SinkSetup& setup) {
  if (setup.job.maps_output.empty()) return std::nullopt;
  const auto open = [target = setup.job.maps_output,
                     options = setup.file_options()](const SourceInfo& source) {
    return std::make_unique<MapsSink>(target, source.format.analysis, options(source));
  };
  return SinkDescriptor{.name = "write maps", .reads = {kMap}, .open = open};
}

}  // namespace pulvinar::stream
