#include "media/grey_image.h"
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

class PngMapsSink final : public Sink {
 public:
  PngMapsSink(const std::string& target, bool overwrite) : writer_(target, overwrite) {}

  void write(const FrameContext& frame) override { writer_.write(frame.get(kMap)->view()); }
  void commit() override { writer_.commit(); }

 private:
  media::GreyPngWriter writer_;
};

}  // namespace

std::optional<SinkDescriptor> maps_sink(const SinkSetup& setup) {
  if (setup.job.maps_output.empty()) return std::nullopt;
  const std::string& target = setup.job.maps_output;
  const auto open = [options = setup.file_options()](
                        const SourceInfo& source,
                        const std::string& name) -> std::unique_ptr<Sink> {
    if (holds_png_maps(name)) return std::make_unique<PngMapsSink>(name, options(source).overwrite);
    return std::make_unique<MapsSink>(name, source.format.analysis, options(source));
  };
  return SinkDescriptor{.name = "write maps",
                        .reads = {kMap},
                        .open = [=](const SourceInfo& source) { return open(source, target); },
                        .replace = replace_with_new_file(setup, target, open)};
}

}  // namespace pulvinar::stream
