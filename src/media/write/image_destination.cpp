#include <filesystem>
#include <optional>
#include <utility>

#include "core/atomic_file.h"
#include "core/log.h"
#include "media/write/destination.h"

namespace pulvinar::media {
namespace {

std::string_view bytes_of(const AVPacket& packet) {
  return {reinterpret_cast<const char*>(packet.data), static_cast<std::size_t>(packet.size)};
}

class SingleImage final : public Destination {
 public:
  SingleImage(const std::string& path, bool overwrite) : path_(path), file_(path, overwrite) {}

  AVRational start(const AVCodecContext& encoder) override { return encoder.time_base; }

  bool accept_picture() override {
    if (++pictures_ == 2) {
      log::warning("{} holds only the first frame; for all, use a name such as f%04d.png", path_);
    }
    return pictures_ == 1;
  }

  void write_video(AVPacket& packet) override { file_.write(bytes_of(packet)); }
  void commit() override { file_.commit(); }

 private:
  std::string path_;
  AtomicFile file_;
  std::int64_t pictures_ = 0;
};

class NumberedImages final : public Destination {
 public:
  NumberedImages(std::string pattern, bool overwrite)
      : pattern_(std::move(pattern)), overwrite_(overwrite) {
    open_next();
  }

  AVRational start(const AVCodecContext& encoder) override { return encoder.time_base; }

  void write_video(AVPacket& packet) override {
    if (!file_) open_next();
    file_->write(bytes_of(packet));
    file_->commit();
    file_.reset();
  }

  void commit() override {
    std::error_code missing;
    const std::filesystem::path next = sequence_file(pattern_, number_ + 1);
    if (!overwrite_ || file_ || !std::filesystem::exists(next, missing)) return;
    log::warning("the images from {} on are those of an earlier run", next.string());
  }

 private:
  void open_next() { file_.emplace(sequence_file(pattern_, ++number_), overwrite_); }

  std::string pattern_;
  bool overwrite_;
  long number_ = 0;
  std::optional<AtomicFile> file_;
};

}  // namespace

std::unique_ptr<Destination> make_image_destination(const Locator& target, bool overwrite) {
  if (target.kind == LocatorKind::sequence) {
    return std::make_unique<NumberedImages>(target.text, overwrite);
  }
  return std::make_unique<SingleImage>(target.text, overwrite);
}

}  // namespace pulvinar::media
