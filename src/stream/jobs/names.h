#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "media/locator.h"

namespace pulvinar::stream {

/// A name for an input's outputs: "clip" of a/clip.mp4, "f" of f%04d.png, "cam-554-live" of
/// rtsp://me:secret@cam:554/live, and "stdin". It is never empty, "." or "..", and has no slash.
std::string name_of(const media::Locator& input);

/// Whether `pattern` holds {name} or {stream}. Throws UsageError if it holds any other word in
/// braces. {{ stands for {, and }} for }.
bool is_template(std::string_view pattern);

/// Replaces those fields. What they are replaced by is not looked at again.
std::string fill_template(std::string_view pattern, std::string_view name, int stream);

struct TemplateField {
  std::string_view name;  ///< With its braces.
  std::string value;
};

/// The same with other fields.
std::string fill_template(std::string_view pattern, std::span<const TemplateField> fields);

/// With %XX for each of `reserved` and for % itself, so that different names stay different.
std::string percent_encoded(std::string_view name, std::string_view reserved);

/// `path`, or else the first of NAME.2.EXT, NAME.3.EXT and so on, that does not exist.
std::string unused_name(const std::filesystem::path& path);

/// Throws UsageError if `target` ends as a well-known format does that is not among `own`.
void check_extension(std::string_view flag, const std::string& target,
                     const std::vector<std::string_view>& own);

}  // namespace pulvinar::stream
