// libnvcuvid, as FFmpeg's libavcodec/nvdec.c calls it and the NVDEC Video Decoder API Programming
// Guide describes it. FFmpeg parses the stream, so frames have their true order and times. Their
// pixels are zero.

#include <cuda.h>
// After cuda.h, whose types it uses.
#include <ffnvcodec/dynlink_cuviddec.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <vector>

#include "rig/stand_in/call.h"

namespace pulvinar::rig {
namespace {

struct Decoder {
  Card& card;
  std::size_t pixels;
  unsigned pitch;
  std::size_t surface_bytes;
  std::vector<double> decoded_at;  ///< For each decode surface.
  void* memory = nullptr;          ///< The output surfaces, and then the decode surfaces.
  std::mutex mutex{};              ///< Any thread may unmap a frame.
  std::vector<CUdeviceptr> unmapped{};
};

Decoder& own_decoder(const Call& call, CUvideodecoder handle) {
  auto& decoder = *static_cast<Decoder*>(handle);
  call.expect_current(decoder.card, "a decoder");
  return decoder;
}

}  // namespace

extern "C" {

/// The limits are those of H.264 on Turing, from the guide's "Supported Codecs".
CUresult cuvidGetDecoderCaps(CUVIDDECODECAPS* caps) {
  return driver_call(__func__, [&](const Call& call) {
    caps->nNumNVDECs = call.card().spec.nvdec_engines;
    caps->bIsSupported = caps->nNumNVDECs > 0 ? 1 : 0;
    caps->nMinWidth = 48;
    caps->nMinHeight = 16;
    caps->nMaxWidth = caps->nMaxHeight = 4096;
    caps->nMaxMBCount = 65536;
  });
}

/// Both kinds of surface take the card's memory ("Writing an Efficient Decode Application").
CUresult cuvidCreateDecoder(CUvideodecoder* handle, CUVIDDECODECREATEINFO* info) {
  return driver_call(__func__, [&](const Call& call) {
    Card& card = call.card();
    const unsigned pitch = (info->ulWidth + 255) / 256 * 256;
    const std::size_t bytes = pitch * info->ulHeight * 3 / 2;
    std::unique_ptr<Decoder> decoder(new Decoder{card, info->ulWidth * info->ulHeight, pitch, bytes,
                                                 std::vector<double>(info->ulNumDecodeSurfaces)});
    decoder->memory =
        card.allocate(bytes * (info->ulNumOutputSurfaces + info->ulNumDecodeSurfaces));
    if (!card.decoders.open(card.spec.nvdec_sessions, card.counters.peak_decoders)) {
      card.release(decoder->memory);
      throw Failure{cudaErrorMemoryAllocation};
    }
    ++card.counters.started_decoders;
    for (std::size_t index = 0; index < info->ulNumOutputSurfaces; ++index) {
      decoder->unmapped.push_back(reinterpret_cast<CUdeviceptr>(decoder->memory) + index * bytes);
    }
    *handle = decoder.release();
  });
}

CUresult cuvidDestroyDecoder(CUvideodecoder handle) {
  return driver_call(__func__, [&](const Call& call) {
    const std::unique_ptr<Decoder> decoder(&own_decoder(call, handle));
    decoder->card.synchronize();
    decoder->card.release(decoder->memory);
    decoder->card.decoders.close();
  });
}

/// It only starts the work. One decoder's pictures are decoded one after another.
CUresult cuvidDecodePicture(CUvideodecoder handle, CUVIDPICPARAMS* picture) {
  return driver_call(__func__, [&](const Call& call) {
    Decoder& decoder = own_decoder(call, handle);
    Card& card = decoder.card;
    const double seconds =
        machine().description.costs.nvdec_per_pixel * decoder.pixels / card.speed();
    const double end = card.nvdec.book(std::ranges::max(decoder.decoded_at), seconds);
    decoder.decoded_at.at(picture->CurrPicIdx) = end;
    card.count(&CardCounters::decoded_frames, &Trigger::decoded_frame, end - seconds);
  });
}

/// It waits until the picture is decoded, and fails if every output surface is mapped ("Preparing
/// the decoded frame for further processing").
CUresult cuvidMapVideoFrame64(CUvideodecoder handle, int index, unsigned long long* surface,
                              unsigned* pitch, CUVIDPROCPARAMS* processing) {
  return driver_call(__func__, [&](const Call& call) {
    Decoder& decoder = own_decoder(call, handle);
    Card& card = decoder.card;
    card.wait_until(decoder.decoded_at.at(index));
    call.stream(processing->output_stream)
        .enqueue(card.compute, machine().description.costs.memory_per_byte * decoder.surface_bytes);
    const std::scoped_lock lock(decoder.mutex);
    if (decoder.unmapped.empty()) throw Failure{cudaErrorMapBufferObjectFailed};
    *surface = decoder.unmapped.back();
    *pitch = decoder.pitch;
    decoder.unmapped.pop_back();
  });
}

CUresult cuvidUnmapVideoFrame64(CUvideodecoder handle, unsigned long long surface) {
  return driver_call(__func__, [&](const Call& call) {
    Decoder& decoder = own_decoder(call, handle);
    const std::scoped_lock lock(decoder.mutex);
    decoder.unmapped.push_back(surface);
  });
}

}  // extern "C"
}  // namespace pulvinar::rig
