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
  const std::string& target = setup.job.maps_output;
  const auto open = [options = setup.file_options()](const SourceInfo& source,
                                                     const std::string& name) {
    return std::make_unique<MapsSink>(name, source.format.analysis, options(source));
  };
  return SinkDescriptor{.name = "write maps",
                        .reads = {kMap},
                        .open = [=](const SourceInfo& source) { return open(source, target); },
                        .replace = replace_with_new_file(setup, target, open)};
}

}  // namespace pulvinar::stream
