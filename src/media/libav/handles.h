#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>
}

#include <cstdint>
#include <memory>
#include <new>
#include <string>
#include <string_view>

namespace pulvinar::media {

/// Most of libav's destructors take the pointer's address.
template <auto Free>
struct FreeByAddress {
  template <class T>
  void operator()(T* object) const {
    Free(&object);
  }
};

template <class T, auto Free>
using Handle = std::unique_ptr<T, FreeByAddress<Free>>;

using BufferPtr = Handle<AVBufferRef, av_buffer_unref>;
using CodecPtr = Handle<AVCodecContext, avcodec_free_context>;
using FramePtr = Handle<AVFrame, av_frame_free>;
using PacketPtr = Handle<AVPacket, av_packet_free>;
using ParametersPtr = Handle<AVCodecParameters, avcodec_parameters_free>;

template <class T>
T* allocated(T* object) {
  if (object == nullptr) throw std::bad_alloc();
  return object;
}

inline FramePtr make_frame() {
  return FramePtr(allocated(av_frame_alloc()));
}

inline PacketPtr make_packet() {
  return PacketPtr(allocated(av_packet_alloc()));
}

/// libav's message for a status code.
std::string describe(int status);

/// Returns `status`, or throws "cannot ACTION: CAUSE" if it is negative.
int check(int status, std::string_view action);

inline double to_seconds(std::int64_t ticks, AVRational time_base) {
  return static_cast<double>(ticks) * time_base.num / time_base.den;
}

/// Rounds to the nearest tick, and keeps far from overflow whatever a file claims.
std::int64_t to_ticks(double seconds, AVRational time_base);

inline bool is_positive(AVRational ratio) {
  return ratio.num > 0 && ratio.den > 0;
}

/// Named options for a libav call.
class Dictionary {
 public:
  Dictionary() = default;
  Dictionary(const Dictionary&) = delete;
  Dictionary& operator=(const Dictionary&) = delete;
  ~Dictionary() { av_dict_free(&entries_); }

  void set(const char* key, const std::string& value) {
    av_dict_set(&entries_, key, value.c_str(), 0);
  }
  void set(const char* key, std::int64_t value) { av_dict_set_int(&entries_, key, value, 0); }
  AVDictionary** address() { return &entries_; }

 private:
  AVDictionary* entries_ = nullptr;
};

}  // namespace pulvinar::media
