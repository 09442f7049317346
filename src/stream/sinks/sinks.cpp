#include "stream/sinks/sinks.h"

#include <filesystem>
#include <utility>

#include "core/log.h"
#include "stream/jobs/names.h"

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
  for (const auto& describe : setup.job.sinks) sinks.push_back(describe(setup));
  return sinks;
}

decltype(SinkDescriptor::replace) replace_with_new_file(
    const SinkSetup& setup, const std::string& target,
    std::function<std::unique_ptr<Sink>(const SourceInfo&, const std::string& name)> open) {
  std::error_code missing;
  if (!setup.settings.is_service || std::filesystem::is_other(target, missing) ||
      media::locate_output(target).kind != media::LocatorKind::file) {
    return {};
  }
  return
      [target, open = std::move(open), due = std::make_shared<std::optional<Clock::time_point>>()](
          const SourceInfo& source, const Error& error) -> std::unique_ptr<Sink> {
        constexpr std::chrono::seconds kPause{30};
        if (!*due) {
          log::warning("{} has stopped, and the analysis goes on: {}", target, error.what());
          *due = Clock::now() + kPause;
        }
        if (Clock::now() < **due) return nullptr;
        try {
          std::unique_ptr<Sink> sink = open(source, unused_name(target));
          due->reset();
          return sink;
        } catch (const Error&) {
          *due = Clock::now() + kPause;
          return nullptr;
        }
      };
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
