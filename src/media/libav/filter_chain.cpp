#include "media/libav/filter_chain.h"

extern "C" {
#include <libavfilter/avfilter.h>
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
}
#include <fmt/core.h>

#include <algorithm>

#include "core/error.h"
#include "media/libav/compat.h"
#include "media/libav/lazy_library.h"
#include "media/libav/log_bridge.h"

namespace pulvinar::media {
namespace {

constexpr int kMostThreads = 4;

const LazyLibrary& library() {
  static const LazyLibrary kLibrary("avfilter", LIBAVFILTER_VERSION_MAJOR,
                                    "read interlaced video or to write a GIF");
  return kLibrary;
}

std::string describe_source(const AVFrame& frame) {
  std::string text = fmt::format("buffer@in=video_size={}x{}:pix_fmt={}:time_base=1/1", frame.width,
                                 frame.height, frame.format);
  if (compat::kFilterSourceTakesColors) {
    text += fmt::format(":colorspace={}:range={}", static_cast<int>(frame.colorspace),
                        static_cast<int>(frame.color_range));
  }
  return text;
}

}  // namespace

FilterChain::FilterChain(const std::string& filters, const AVFrame& example)
    : graph_(allocated(PULVINAR_LAZY(library(), avfilter_graph_alloc)()), [](AVFilterGraph* graph) {
        PULVINAR_LAZY(library(), avfilter_graph_free)(&graph);
      }) {
  graph_->nb_threads = kMostThreads;
  const std::string text = fmt::format("{},{},buffersink@out", describe_source(example), filters);
  const LoggedErrors errors;
  int status = PULVINAR_LAZY(library(), avfilter_graph_parse_ptr)(graph_.get(), text.c_str(),
                                                                  nullptr, nullptr, nullptr);
  if (status >= 0) status = PULVINAR_LAZY(library(), avfilter_graph_config)(graph_.get(), nullptr);
  if (status < 0) {
    throw Error(fmt::format("cannot set up the filters {}: {}; install a complete FFmpeg", filters,
                            errors.explain(status)));
  }
  const auto find = PULVINAR_LAZY(library(), avfilter_graph_get_filter);
  source_ = allocated(find(graph_.get(), "buffer@in"));
  sink_ = allocated(find(graph_.get(), "buffersink@out"));
}

void FilterChain::push(AVFrame* frame) {
  check(PULVINAR_LAZY(library(), av_buffersrc_add_frame)(source_, frame), "filter a frame");
}

FramePtr FilterChain::pull() {
  FramePtr frame = make_frame();
  const int status = PULVINAR_LAZY(library(), av_buffersink_get_frame)(sink_, frame.get());
  if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) return nullptr;
  check(status, "filter a frame");
  return frame;
}

}  // namespace pulvinar::media
