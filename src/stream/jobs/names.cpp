#include "stream/jobs/names.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <filesystem>
#include <vector>

#include "core/error.h"
#include "core/redact.h"
#include "core/text.h"

namespace pulvinar::stream {
namespace {

namespace fs = std::filesystem;
constexpr auto kNotFound = std::string_view::npos;
constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_";

/// Keeps the words of `text`, with one dash between them.
std::string slug(std::string_view text) {
  constexpr std::size_t kLongest = 120;
  std::string words;
  bool gap = false;
  for (const unsigned char c : text.substr(0, kLongest)) {
    const bool in_word = std::isalnum(c) != 0 || (c == '.' && !words.empty());
    if (in_word && gap && !words.empty()) words += '-';
    if (in_word) words += static_cast<char>(c);
    gap = !in_word;
  }
  return words;
}

std::string url_name(std::string_view url) {
  std::string address = redact_login(url);
  if (const std::size_t at = address.rfind('@'); at != kNotFound) {
    address.erase(0, at + 1);
  } else if (const std::size_t scheme = address.find("//"); scheme != kNotFound) {
    address.erase(0, scheme + 2);
  }
  fs::path path = address.substr(0, address.find_first_of("?#"));
  if (path.has_parent_path()) path.replace_extension();
  return slug(path.string());
}

/// What stands before the number, or else the folder's name.
std::string sequence_name(const fs::path& pattern) {
  std::string name = pattern.filename();
  name.erase(std::min(name.find('%'), name.size()));
  name.erase(name.find_last_not_of("_-. ") + 1);
  return name.empty() ? pattern.parent_path().filename().string() : name;
}

std::string raw_name(const media::Locator& input) {
  switch (input.kind) {
    case media::LocatorKind::pipe:
      return "stdin";
    case media::LocatorKind::url:
      return url_name(input.text);
    case media::LocatorKind::sequence:
      return sequence_name(input.text);
    default:
      return fs::path(input.text).stem();
  }
}

/// The "{word}" that `text` starts with, or nothing.
std::string_view leading_field(std::string_view text) {
  const std::size_t end = text.find_first_not_of(kLetters, 1);
  const bool field = text.starts_with('{') && end > 1 && end != kNotFound && text[end] == '}';
  return field ? text.substr(0, end + 1) : "";
}

}  // namespace

std::string name_of(const media::Locator& input) {
  const std::string name = raw_name(input);
  return name.find_first_not_of("./") == kNotFound ? "input" : name;
}

bool is_template(std::string_view pattern) {
  return fill_template(pattern, "a", 0) != fill_template(pattern, "b", 1);
}

std::string fill_template(std::string_view pattern, std::string_view name, int stream) {
  return fill_template(pattern, std::array{TemplateField{"{name}", std::string(name)},
                                           TemplateField{"{stream}", std::to_string(stream)}});
}

std::string fill_template(std::string_view pattern, std::span<const TemplateField> fields) {
  std::string filled;
  for (std::string_view rest = pattern; !rest.empty();) {
    const std::string_view field = leading_field(rest);
    if (field.empty()) {
      filled += rest[0];
      rest.remove_prefix(rest.starts_with("{{") || rest.starts_with("}}") ? 2 : 1);
      continue;
    }
    const auto known = std::ranges::find(fields, field, &TemplateField::name);
    if (known == fields.end()) {
      std::vector<std::string_view> names;
      for (const TemplateField& each : fields) names.push_back(each.name);
      throw UsageError(
          fmt::format("unknown field {} in {}; use {}, or double the braces to keep them", field,
                      redact_address(pattern), alternatives(names)));
    }
    filled += known->value;
    rest.remove_prefix(field.size());
  }
  return filled;
}

std::string percent_encoded(std::string_view name, std::string_view reserved) {
  std::string encoded;
  for (const char c : name) {
    const bool is_plain = c != '%' && reserved.find(c) == kNotFound;
    encoded += is_plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return encoded;
}

void check_extension(std::string_view flag, const std::string& target,
                     const std::vector<std::string_view>& own) {
  constexpr std::array kDataFormats{
      ".csv",     ".tsv",    ".json", ".jsonl", ".xml", ".yaml", ".yml",  ".xls",  ".xlsx",
      ".parquet", ".sqlite", ".npy",  ".npz",   ".mat", ".h5",   ".hdf5", ".pkl",  ".pt",
      ".pth",     ".onnx",   ".gz",   ".zip",   ".srt", ".vtt",  ".pdf",  ".html", ".toml"};
  const std::string extension = lower_case(fs::path(target).extension().string());
  const bool is_known =
      std::ranges::count(kDataFormats, extension) > 0 || media::is_media_file("a" + extension);
  if (!is_known || std::ranges::count(own, extension) > 0) return;
  throw UsageError(fmt::format("{} cannot write a {} file; end the name in {}", flag, extension,
                               alternatives(own)));
}

std::string unused_name(const fs::path& path) {
  fs::path name = path;
  std::error_code ignored;
  for (int part = 2; fs::exists(fs::symlink_status(name, ignored)); ++part) {
    name = fs::path(path).replace_extension(fmt::format(".{}{}", part, path.extension().string()));
  }
  return name;
}

}  // namespace pulvinar::stream
