#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace pulvinar::media {

enum class LocatorKind {
  file,      ///< Also a FIFO, a folder, or a name under which there is nothing.
  sequence,  ///< Numbered images, such as f%04d.png.
  pipe,      ///< `-`: standard input or output.
  url,
  camera,  ///< A V4L2 device.
  sdp,     ///< A file that describes an RTP stream.
};

/// What an input or output string refers to.
struct Locator {
  LocatorKind kind = LocatorKind::file;
  std::string text;  ///< The path, pattern or URL. It may hold a password: show `display()`.

  /// Whether it runs on its own clock. HTTP may serve a file or a stream, so it counts as not live
  /// until it is open: see VideoInfo::live.
  bool live = false;

  /// For libav: with `#`, `/` and `?` escaped where they can only be part of a password.
  [[nodiscard]] std::string url() const;

  /// For messages: without secrets.
  [[nodiscard]] std::string display() const;
};

/// The name of an existing file always wins over pattern or URL syntax. Neither function throws.
Locator locate_input(std::string_view text);
Locator locate_output(std::string_view text);

/// Whether a file met in a folder is taken as an input: a video or an image by its extension, in
/// either case, and not hidden.
bool is_media_file(const std::filesystem::path& path);

/// Whether the extension is that of a still image. GIF counts as video.
bool is_image_name(const std::filesystem::path& path);

/// Finds the files of any number of sequences. It lists each folder once, and misses later changes.
class SequenceFinder {
 public:
  /// Those that the pattern `text` matches, by number, from any start and with any gaps.
  std::vector<std::filesystem::path> files(std::string_view text);

 private:
  const std::set<std::string>& names_in(const std::filesystem::path& folder);

  std::map<std::filesystem::path, std::set<std::string>> folders_;
};

/// The name that a sequence's pattern gives to `number`. Written sequences count from 1.
std::filesystem::path sequence_file(std::string_view text, long number);

}  // namespace pulvinar::media
