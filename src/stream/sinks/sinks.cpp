#include "stream/sinks/sinks.h"

#include <utility>

namespace pulvinar::stream {

#define PULVINAR_SINK(name) std::optional<SinkDescriptor> name##_sink(const SinkSetup&);
#include "stream/sinks/kinds.inc"
#undef PULVINAR_SINK

std::vector<SinkDescriptor> describe_sinks(const SinkSetup& setup) {
  std::vector<SinkDescriptor> sinks;
#define PULVINAR_SINK(name) \
  if (auto sink = name##_sink(setup)) sinks.push_back(std::move(*sink));
#include "stream/sinks/kinds.inc"
#undef PULVINAR_SINK
  return sinks;
}

std::unique_ptr<Sink> function_sink(std::function<void(const FrameContext&)> write) {
  struct Function final : Sink {
    explicit Function(std::function<void(const FrameContext&)> body) : run(std::move(body)) {}
    void write(const FrameContext& frame) override { run(frame); }
    std::function<void(const FrameContext&)> run;
  };
  return std::make_unique<Function>(std::move(write));
}

}  // namespace pulvinar::stream
