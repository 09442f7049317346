// The part of Container that opens an input.

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <fstream>
#include <functional>
#include <span>

#include "core/error.h"
#include "core/limits.h"
#include "core/open_files.h"
#include "core/redact.h"
#include "media/libav/log_bridge.h"
#include "media/libav/network.h"
#include "media/read/bytes.h"
#include "media/read/container.h"
#include "media/read/fragments.h"
#include "media/read/heif.h"
#include "media/read/jpeg_size.h"
#include "media/read/live/camera.h"
#include "media/read/splices.h"
#include "media/text.h"

namespace pulvinar::media {
namespace {

namespace fs = std::filesystem;

/// A playlist in a file may name other files, but no address on a network.
constexpr const char* kLocalProtocols = "file,crypto,data";

/// These demuxers accept any text or random bytes as video.
constexpr std::string_view kCatchAllFormats = "tty bin xbin adf idf";

std::string remedy(const Locator& input, int status) {
  const LocatorKind kind = input.kind;
  if (status == AVERROR(EMFILE) || status == AVERROR(ENFILE)) return open_files_remedy();
  if (kind == LocatorKind::camera && status == AVERROR(EINVAL)) {
    return "choose a --camera-format that 'v4l2-ctl --list-formats-ext' lists";
  }
  if (kind == LocatorKind::camera) return "check that it is plugged in, free, and yours to use";
  if (status == AVERROR(ENOENT) && redact_address(input.text) != input.text) {
    return "if it is an address, begin it with rtsp:// or the like";
  }
  if (status == AVERROR(ENOENT)) return "check the name";
  if (status == AVERROR(EACCES)) return "check its permissions";
  if (status == AVERROR(EISDIR)) return "name a file in it";
  if (kind == LocatorKind::pipe) return "check that it is a whole video, or give it by name";
  return "check that it is a complete video or image";
}

/// Only the decoder sees an image's size, and it reports an oversized one only in the log.
Size refused_size(const LoggedErrors& errors) {
  Size size;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): widths bound the numbers.
  std::sscanf(errors.explain(0).c_str(), "Picture size %9dx%9d", &size.width, &size.height);
  return size;
}

bool has_sent(const AVStream* stream) {
  return (stream->event_flags & AVSTREAM_EVENT_FLAG_NEW_PACKETS) != 0;
}

bool awaits_key_frame(const AVStream* stream) {
  return stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO && stream->codecpar->format < 0 &&
         has_sent(stream);
}

/// It leaves the position as it was. A pipe can go back only within its buffer.
std::string peek_start(AVIOContext& io, std::size_t count) {
  const std::int64_t position = avio_tell(&io);
  if (avio_seek(&io, 0, SEEK_SET) < 0) return {};
  std::string bytes(count, '\0');
  const int got =
      avio_read(&io, reinterpret_cast<unsigned char*>(bytes.data()), static_cast<int>(count));
  bytes.resize(std::max(got, 0));
  avio_seek(&io, position, SEEK_SET);
  return bytes;
}

}  // namespace

void check_frame_size(Size size, std::string_view input) {
  if (size.width <= limits::kFrameSide && size.height <= limits::kFrameSide &&
      size.area() <= limits::kFramePixels) {
    return;
  }
  throw Error(fmt::format(
      "{} has frames of {}x{}, past the limit of {} a side and {} megapixels; scale it down first",
      input, size.width, size.height, limits::kFrameSide, limits::kFramePixels / 1'000'000));
}

NoPictureError no_key_frame(std::string_view input, double seconds) {
  return NoPictureError(fmt::format(
      "{} sent video for {:g} s, but no key frame that can be decoded; raise --open-timeout, or "
      "shorten the camera's key-frame interval",
      input, seconds));
}

Container::Container(std::string_view input, const ReaderOptions& options, std::int64_t begin)
    : locator_(locate_input(input)),
      connection_(options.connection),
      begin_(begin),
      deadline_(options.stop, {}) {
  if (is_remote() || kind() == LocatorKind::camera) {
    read_timeout_ = options.read_timeout;
    // Past every limit of ours on a server's first answer.
    stall_timeout_ =
        std::max({options.open_timeout, options.key_frame_timeout, options.read_timeout}) +
        std::chrono::seconds(1);
    connect(options);
    if (connection_.resumes && can_seek()) read_timeout_ += stall_timeout_;
  } else {
    open_and_probe(options);
  }
}

void Container::open_and_probe(const ReaderOptions& options) {
  open();
  if (is_format(kCatchAllFormats)) {
    throw Error(fmt::format("{} holds no video; give a video or an image", name()));
  }
  if (kind() == LocatorKind::camera)
    check_camera_mode(*format_->streams[0], connection_.camera, name());
  if (live() || is_endless()) shorten_probing(options.passthrough);
  if (!describe_jpeg()) find_tracks();
  if (options.passthrough) find_late_sound();
  locator_.live |= is_endless();  // Probing may have found a duration.
}

bool Container::is_endless() const {
  if (kind() != LocatorKind::url || format_->duration > 0) return false;
  return is_segmented() || format_->pb == nullptr || avio_size(format_->pb) <= 0;
}

/// Probing then ends at the first key frame, or after a second if a track stays silent. It hides
/// when packets arrive, so the frame rate is measured afterwards.
void Container::shorten_probing(bool wants_sound) {
  const std::span streams(format_->streams, format_->nb_streams);
  if (!live() && std::ranges::any_of(streams, [](auto* each) { return each->duration > 0; }))
    return;
  format_->max_analyze_duration = AV_TIME_BASE;
  format_->fps_probe_size = 0;
  // Only decoding a packet of AAC tells how many samples each has.
  const bool has_aac = std::ranges::any_of(streams, [](const AVStream* stream) {
    return std::string_view(avcodec_get_name(stream->codecpar->codec_id)).starts_with("aac");
  });
  // RTSP may describe a stream in full, and only a packet shows that its transport works.
  format_->max_ts_probe = (wants_sound && has_aac) || is_format("rtsp") ? 1 : 0;
}

Container::~Container() {
  deadline_.allow_close();
}

void Container::open() {
  const LoggedErrors errors;
  Dictionary settings;
  settings.set("protocol_whitelist", kLocalProtocols);
  settings.set("pattern_type", "none");  // A percent sign in a name means nothing to libav.
  std::string url = "file:" + locator_.text;
  const AVInputFormat* known_format = nullptr;
  std::error_code missing;
  if (kind() == LocatorKind::url) {
    url = locator_.url();
  } else if (kind() == LocatorKind::sdp) {
    known_format = av_find_input_format("sdp");
  } else if (kind() == LocatorKind::camera) {
    url = locator_.text;
    known_format = camera_demuxer();
    set_camera_options(settings, locator_.text, connection_.camera);
  } else if (kind() == LocatorKind::sequence) {
    images_ = SequenceFinder().files(locator_.text);
    if (images_.empty()) throw Error(fmt::format("no image matches {}; check the pattern", name()));
    url = "file:" + images_.front().string();
  } else if (kind() == LocatorKind::pipe || fs::is_other(locator_.text, missing)) {
    url = "pipe:";
    open_pipe();
  } else {
    patch_file();
  }

  Handle<AVFormatContext, avformat_close_input> context(allocated(avformat_alloc_context()));
  context->interrupt_callback = deadline_.callback();
  // A camera's blocking read cannot be interrupted, so it is polled.
  if (kind() == LocatorKind::camera) context->flags |= AVFMT_FLAG_NONBLOCK;
  if (pipe_) context->pb = pipe_->context();
  if (patched_file_) context->pb = patched_file_->context();
  int status = is_remote() ? prepare_connection(*context, settings) : 0;
  if (status < 0) fail_to_open(status, errors);
  AVFormatContext* opened = opening_ = context.release();  // libav frees it if it fails.
  status = avformat_open_input(&opened, url.c_str(), known_format, settings.address());
  opening_ = nullptr;
  if (status < 0) fail_to_open(status, errors);
  format_.reset(opened);
  first_streams_ = static_cast<int>(opened->nb_streams);
  const AVDictionaryEntry* brand = av_dict_get(opened->metadata, "major_brand", nullptr, 0);
  if (kind() == LocatorKind::url && opened->pb != nullptr && brand != nullptr &&
      is_among(brand->value, "avif avis mif1")) {
    heif_orientation_ = inspect_heif(std::bind_front(peek_start, std::ref(*opened->pb)), name());
  }
}

void Container::open_pipe() {
  if (kind() == LocatorKind::pipe) {
    pipe_.emplace(STDIN_FILENO, PipeIo::Direction::in, deadline_);
  } else {
    open_descriptor(pipe_);
  }
  const std::string start = peek_start(*pipe_->context(), 12);
  if (!start.starts_with("GIF8") && !is_heif(start)) return;
  spool_pipe();
  heif_orientation_ =
      inspect_heif(std::bind_front(peek_start, std::ref(*pipe_->context())), name());
}

/// A GIF or an AVIF is gone through twice, so it needs a file.
void Container::spool_pipe() {
  const std::unique_ptr<FILE, int (*)(FILE*)> copy(std::tmpfile(), std::fclose);
  std::array<unsigned char, 1 << 14> block{};
  bool stored = copy != nullptr;
  while (stored) {
    const int count = avio_read(pipe_->context(), block.data(), block.size());
    if (count == AVERROR_EOF) break;
    if (count < 0) fail_to_open(count, LoggedErrors());
    stored = std::fwrite(block.data(), count, 1, copy.get()) == 1;
  }
  if (!stored || std::fflush(copy.get()) != 0 || lseek(fileno(copy.get()), 0, SEEK_SET) != 0) {
    throw Error(fmt::format("cannot keep a copy of the picture from {}: {}; give it by name",
                            name(), describe(AVERROR(errno))));
  }
  pipe_.emplace(fileno(copy.get()), PipeIo::Direction::in, deadline_);
}

void Container::open_descriptor(std::optional<PipeIo>& io) {
  const int descriptor = ::open(locator_.text.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0) fail_to_open(AVERROR(errno), LoggedErrors());
  io.emplace(descriptor, PipeIo::Direction::in, deadline_);
  close(descriptor);
}

/// Limits libav to one part of a transport stream, and patches an MP4's broken box chain.
void Container::patch_file() {
  std::ifstream file(locator_.text, std::ios::binary);
  heif_orientation_ =
      inspect_heif([&](std::size_t count) { return read_at(file, 0, count); }, name());
  FragmentDamage found = find_fragment_damage(file);
  damage_.errors += found.places;
  next_splice_ = find_splice(file, begin_);
  if (found.patches.empty() && begin_ == 0 && !next_splice_) return;
  open_descriptor(patched_file_);
  patched_file_->set_window(begin_, next_splice_);
  patched_file_->set_patches(std::move(found.patches));
}

/// Probing would go through the whole of a JPEG for its size, in a thirtieth of its decoding time.
bool Container::describe_jpeg() {
  if (!is_plain_file() || !is_format("image2")) return false;
  AVCodecParameters& track = *format_->streams[0]->codecpar;
  if (track.codec_id != AV_CODEC_ID_MJPEG) return false;
  std::ifstream file(locator_.text, std::ios::binary);
  const std::optional<Size> size = jpeg_size(file);
  if (!size) return false;
  track.width = size->width;
  track.height = size->height;
  return true;
}

void Container::find_tracks() {
  // Probing decodes frames, so the limits must hold already.
  std::vector<AVDictionary*> settings;
  for (const AVStream* stream : std::span(format_->streams, format_->nb_streams)) {
    if ((stream->disposition & AV_DISPOSITION_ATTACHED_PIC) != 0) continue;
    check_frame_size({stream->codecpar->width, stream->codecpar->height}, name());
  }
  if (kind() == LocatorKind::camera) return;  // The driver has supplied all parameters.
  settings.resize(format_->nb_streams);
  for (AVDictionary*& entry : settings) {
    av_dict_set_int(&entry, "max_pixels", limits::kFramePixels, 0);
    av_dict_set(&entry, "skip_loop_filter", "all", 0);  // Nobody sees these frames.
  }
  const LoggedErrors errors;
  const int status = avformat_find_stream_info(format_.get(), settings.data());
  for (AVDictionary*& entry : settings) av_dict_free(&entry);
  if (format_->nb_streams == 1 && format_->streams[0]->codecpar->width == 0) {
    check_frame_size(refused_size(errors), name());
  }
  if (deadline_.timed_out() &&
      std::ranges::any_of(std::span(format_->streams, format_->nb_streams), awaits_key_frame)) {
    throw no_key_frame(name(), deadline_.limit_seconds());
  }
  if (status < 0 || deadline_.expired()) fail_to_open(status, errors);
  // Probing takes a connection that ends at once for an empty stream.
  if (is_format("rtsp") &&
      std::ranges::none_of(std::span(format_->streams, format_->nb_streams), has_sent)) {
    fail_to_open(AVERROR_EOF, errors);
  }
  // The packets that it read are handed out later, but any damage among them shows only now.
  if (errors.any_from_container() && is_format("matroska")) {
    if (avio_feof(format_->pb) != 0)
      damage_.truncated = true;
    else
      ++damage_.errors;
  }
}

/// A transport stream lists its sound at the start, but describes it only in its packets.
void Container::find_late_sound() {
  constexpr std::int64_t kMostBytes = 512 << 20;
  constexpr std::int64_t kMostSeconds = 600;
  const auto is_unheard = [](const AVStream* stream) {
    return stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO && stream->codecpar->sample_rate <= 0;
  };
  if (!is_plain_file() || !is_format("mpegts") ||
      std::ranges::none_of(std::span(format_->streams, format_->nb_streams), is_unheard)) {
    return;
  }
  format_ = nullptr;
  open();
  format_->probesize = kMostBytes;
  format_->max_analyze_duration = kMostSeconds * AV_TIME_BASE;
  // Probing then keeps no packet. It goes back to the start of a transport stream in any case.
  format_->flags |= AVFMT_FLAG_NOBUFFER;
  find_tracks();
}

void Container::fail_to_open(int status, const LoggedErrors& errors) {
  open_status_ = status;
  if (stopped()) throw Error(fmt::format("stopped while opening {}", name()));
  const bool vague = status == AVERROR_INVALIDDATA || status == AVERROR(EINVAL);
  std::string account = fmt::format("{}; {}", vague ? errors.explain(status) : describe(status),
                                    remedy(locator_, status));
  if (deadline_.timed_out()) {
    account = fmt::format(
        "no video came in {:g} s; check that it is on and sends{}, or raise --open-timeout",
        deadline_.limit_seconds(), over_udp_ ? ", and that UDP gets through" : "");
  } else if (is_remote()) {
    account = explain_connection(locator_.url(), status, errors);
  }
  throw Error(fmt::format("cannot open {}: {}", name(), account));
}

}  // namespace pulvinar::media
