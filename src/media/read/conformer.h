#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "devices/picture_buffer.h"
#include "media/frame.h"
#include "media/libav/scaler.h"
#include "media/read/orientation.h"
#include "media/read/tone_mapper.h"

namespace pulvinar::media {

/// Converts decoded frames to the stream's single format, on its device. A frame that needs neither
/// conversion nor transfer is shared, not copied.
class Conformer {
 public:
  /// The first frame sets the format, unless `required` does. Frames stay on the GPU of `gpu` if
  /// the first is there and needs no work. With `as_nvdec`, software's frames go there as if NVDEC
  /// had decoded them. `gpu` must outlive the conformer. Other pictures are made in the memory of
  /// `host`.
  Conformer(const AVStream& video, const AVFrame& first, bool still,
            const std::optional<PictureFormat>& required, devices::Queue* gpu, bool as_nvdec,
            std::shared_ptr<devices::Device> host);

  [[nodiscard]] const PictureFormat& format() const { return format_; }
  [[nodiscard]] Orientation orientation(const AVFrame& frame) const;
  [[nodiscard]] AVRational pixel_aspect() const { return pixel_aspect_; }
  [[nodiscard]] devices::Device* device() const { return gpu_ ? &gpu_->device() : nullptr; }

  /// The part of the picture that `frame` fills, in its middle.
  [[nodiscard]] Size fitted_size(const AVFrame& frame) const;

  /// As ReaderOptions::sampled_chroma_rows.
  void sample_chroma(std::vector<bool> rows) { sampled_rows_ = std::move(rows); }

  devices::PictureBuffer conform(FramePtr frame);

  /// Moves `pixels` into `frame`, if they are NVDEC's and need no work.
  bool lend(FramePtr& pixels, Frame& frame);

  /// Decides anew where frames stay, as for a first frame.
  void move_to(devices::Queue* gpu, const AVFrame& first);

 private:
  [[nodiscard]] AVRational upright_pixel_aspect(const AVFrame& frame) const;
  [[nodiscard]] std::optional<Picture> untouched(const AVFrame& frame) const;

  devices::PictureBuffer conform_on_host(FramePtr frame);
  devices::PictureBuffer convert(const Pixels& pixels, std::shared_ptr<void> owner,
                                 const PictureFormat& format, bool is_last_step);
  devices::PictureBuffer tone_map(const AVFrame& frame);
  devices::PictureBuffer add_borders(const Picture& picture);
  devices::PictureBuffer copy_to_gpu(const Picture& picture);

  AVRational stated_aspect_;  ///< The container's, which overrides the frames'.
  Orientation orientation_;   ///< For frames that name none.
  ColorMatrix untagged_matrix_;
  PictureFormat format_;
  AVRational pixel_aspect_;
  std::vector<bool> sampled_rows_;
  devices::Queue* nvdec_ = nullptr;  ///< The decoder's.
  devices::Queue* gpu_ = nullptr;    ///< The same, if the pictures stay there.

  std::shared_ptr<devices::Device> host_;
  Scaler scaler_;
  Scaler first_step_scaler_;
  FramePtr first_step_ = make_frame();
  std::optional<ToneMapper> tone_mapper_;
  devices::PictureBuffer neutral_chroma_;
};

/// The frame itself if it is in the host's memory, or else a copy there. `nvdec` is its decoder's.
FramePtr to_host(FramePtr frame, devices::Queue* nvdec);

}  // namespace pulvinar::media
