// Times the library or the element on I420 frames that are in memory, for gstreamer.py:
//
//   element_rate library|element FILE WIDTH HEIGHT draw|metadata DELAY DEVICES
//
// Prints the seconds that passed, and those of the processor.

#include <gst/app/gstappsrc.h>
#include <pulvinar/pulvinar.h>

#include <chrono>
#include <ctime>
#include <fstream>
#include <iostream>
#include <string>
#include <utility>
#include <vector>

namespace {

struct Benchmark {
  pulvinar::Size size;
  bool draws = false;
  int delay = 0;
  std::string devices;
  std::vector<std::string> frames{};
};

template <class Work>
void print_cost(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  const std::clock_t used = std::clock();
  work();
  std::cout << std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()
            << ' ' << static_cast<double>(std::clock() - used) / CLOCKS_PER_SEC << '\n';
}

/// A negative delay is whatever the library finds ideal.
void time_library(Benchmark& benchmark) {
  pulvinar::Processor processor({{"devices", benchmark.devices}});
  const auto frame = [&](std::size_t index) {
    return pulvinar::Frame{.size = benchmark.size, .planes = {benchmark.frames[index].data()}};
  };
  const auto finish = [&] {
    const pulvinar::Result result = processor.pop().value();
    if (!benchmark.draws) return;
    const std::size_t index = result.frame();
    processor.draw(result, frame(index), {.planes = {benchmark.frames[index].data()}});
  };
  print_cost([&] {
    for (std::size_t index = 0; index < benchmark.frames.size(); ++index) {
      processor.push(frame(index));
      const int held = benchmark.delay < 0 ? processor.ideal_pending() - 1 : benchmark.delay;
      while (processor.pending() > held) finish();
    }
    while (processor.pending() > 0) finish();
  });
}

void time_element(Benchmark& benchmark) {
  gst_init(nullptr, nullptr);
  const std::string description =
      "appsrc name=source format=time caps=video/x-raw,format=I420,framerate=25/1,width=" +
      std::to_string(benchmark.size.width) + ",height=" + std::to_string(benchmark.size.height) +
      " ! pulvinarsaliency devices=" + benchmark.devices +
      " frame-delay=" + std::to_string(benchmark.delay) +
      (benchmark.draws ? "" : " metadata-only=true") + " ! fakesink sync=false";
  g_autoptr(GError) error = nullptr;
  g_autoptr(GstElement) pipeline = gst_parse_launch(description.c_str(), &error);
  if (error != nullptr) throw std::runtime_error(error->message);
  g_autoptr(GstElement) source = gst_bin_get_by_name(GST_BIN(pipeline), "source");
  g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
  gst_element_set_state(pipeline, GST_STATE_PLAYING);

  g_autoptr(GstMessage) end = nullptr;
  print_cost([&] {
    for (GstClockTime time = 0; std::string & pixels : benchmark.frames) {
      GstBuffer* buffer = gst_buffer_new_wrapped_full(
          GstMemoryFlags{}, pixels.data(), pixels.size(), 0, pixels.size(), nullptr, nullptr);
      GST_BUFFER_PTS(buffer) = std::exchange(time, time + GST_SECOND / 25);
      gst_app_src_push_buffer(GST_APP_SRC(source), buffer);
    }
    gst_app_src_end_of_stream(GST_APP_SRC(source));
    end = gst_bus_timed_pop_filtered(
        bus, GST_CLOCK_TIME_NONE, static_cast<GstMessageType>(GST_MESSAGE_EOS | GST_MESSAGE_ERROR));
  });
  gst_element_set_state(pipeline, GST_STATE_NULL);
  if (GST_MESSAGE_TYPE(end) == GST_MESSAGE_EOS) return;
  gst_message_parse_error(end, &error, nullptr);
  throw std::runtime_error(error->message);
}

}  // namespace

int main(int count, char** words) try {
  const std::vector<std::string> given(words + 1, words + count);
  Benchmark benchmark{{std::stoi(given.at(2)), std::stoi(given.at(3))},
                      given.at(4) == "draw",
                      std::stoi(given.at(5)),
                      given.at(6)};
  std::ifstream file(given[1], std::ios::binary);
  for (std::string frame(benchmark.size.area() * 3 / 2, '\0');
       file.read(frame.data(), frame.size());) {
    benchmark.frames.push_back(frame);
  }
  (given[0] == "library" ? time_library : time_element)(benchmark);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
