#include "options/values.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "core/limits.h"
#include "core/parse.h"
#include "core/text.h"

namespace pulvinar::options {
namespace {

constexpr auto kNowhere = std::string_view::npos;

/// `word` is WxH.
std::optional<Size> size_within(const std::string& word, int side, std::ptrdiff_t area) {
  const std::size_t cross = word.find('x');
  if (cross == kNowhere) return std::nullopt;
  const NumberRange range{1, static_cast<double>(side)};
  const auto width = number_within<int>(word.substr(0, cross), range);
  const auto height = number_within<int>(word.substr(cross + 1), range);
  if (!width || !height || Size{*width, *height}.area() > area) return std::nullopt;
  return Size{*width, *height};
}

}  // namespace

models::SizeRequest parse_size(std::string_view text) {
  constexpr NumberRange kSide{1, limits::kAnalysisSide};
  const std::string word = lower_case(trimmed(text));
  if (word == "native") return models::NativeSize{};
  if (const auto side = number_within<int>(word, kSide)) return models::LongerSide{*side};
  if (const auto size = size_within(word, limits::kAnalysisSide, limits::kAnalysisPixels))
    return *size;
  refuse_value(text,
               fmt::format("a size such as 320, 640x480 or native, of 1 to {} pixels a side and at "
                           "most {} in all",
                           limits::kAnalysisSide, limits::kAnalysisPixels));
}

std::string format_size(const models::SizeRequest& size) {
  if (const auto* side = std::get_if<models::LongerSide>(&size))
    return std::to_string(side->pixels);
  if (const auto* both = std::get_if<Size>(&size)) {
    return fmt::format("{}x{}", both->width, both->height);
  }
  return "native";
}

Size parse_frame_size(std::string_view text) {
  const auto size = size_within(lower_case(text), limits::kFrameSide, limits::kFramePixels);
  if (!size) refuse_value(text, "a size such as 1280x720");
  return *size;
}

Size parse_network_size(std::string_view text) {
  constexpr NumberRange kSides{16, 4096};
  const std::size_t cross = text.find_first_of("xX");
  const auto width = number_within<int>(text.substr(0, cross), kSides);
  const auto height =
      cross == text.npos ? width : number_within<int>(text.substr(cross + 1), kSides);
  if (!width || !height) refuse_value(text, "a size such as 640 or 640x384, of 16 to 4096 a side");
  return {*width, *height};
}

std::vector<std::string> parse_names(std::string_view text) {
  std::vector<std::string> names;
  for (const std::string_view name : split(text, ',')) names.emplace_back(trimmed(name));
  if (names.empty() || std::ranges::count(names, "") > 0) refuse_value(text, "a list of names");
  return names;
}

std::string parse_camera_format(std::string_view text) {
  // As v4l2-ctl lists them.
  static const std::map<std::string_view, std::string_view> kFourccs{
      {"MJPG", "mjpeg"},   {"H264", "h264"},    {"MPG4", "mpeg4"},   {"YUYV", "yuyv422"},
      {"UYVY", "uyvy422"}, {"NV12", "nv12"},    {"YU12", "yuv420p"}, {"422P", "yuv422p"},
      {"GREY", "gray"},    {"Y16", "gray16le"}, {"RGB3", "rgb24"},   {"BGR3", "bgr24"}};
  if (const auto known = kFourccs.find(text); known != kFourccs.end()) text = known->second;
  const std::vector<std::string_view> names =
      split("mjpeg h264 mpeg4 yuyv422 uyvy422 nv12 yuv420p yuv422p gray gray16le rgb24 bgr24", ' ');
  return std::string(names[parse_choice(text, names)]);
}

Ratio parse_aspect(std::string_view text) {
  constexpr std::int64_t kLargestTerm = 100'000'000;
  constexpr NumberRange kTerm{0.001, kLargestTerm};
  constexpr std::int64_t kLongestShape = 100;
  const auto thousandths = [&](std::string_view term) -> std::int64_t {
    return std::llround(number_within<double>(term, kTerm).value_or(0) * 1000);
  };
  const std::size_t mark = text.find_first_of(":/xX");
  const std::int64_t width = thousandths(text.substr(0, mark));
  const std::int64_t height = thousandths(mark == kNowhere ? "1" : text.substr(mark + 1));
  const std::int64_t common = std::gcd(width, height);
  const auto [shorter, longer] = std::minmax(width, height);
  if (shorter == 0 || longer > kLongestShape * shorter || longer > kLargestTerm * common) {
    refuse_number(text, "a shape from 1:100 to 100:1, such as 9:16 or 2.39:1");
  }
  return {static_cast<int>(width / common), static_cast<int>(height / common)};
}

std::string format_aspect(Ratio aspect) {
  return fmt::format("{}:{}", aspect.numerator, aspect.denominator);
}

Address parse_address(std::string_view text) {
  const std::string_view whole = trimmed(text);
  const std::size_t colon = whole.rfind(':');
  const auto port =
      number_within<int>(colon == kNowhere ? whole : whole.substr(colon + 1), {0, 65535});

  Address address;
  std::string_view allowed = "abcdefghijklmnopqrstuvwxyz0123456789.-_";
  if (colon != kNowhere && colon > 0) address.host = lower_case(whole.substr(0, colon));
  if (address.host.starts_with('[') && address.host.ends_with(']')) {
    address.host = address.host.substr(1, address.host.size() - 2);
    allowed = "abcdef0123456789.:";
  }
  if (!port || address.host.empty() || address.host.find_first_not_of(allowed) != kNowhere) {
    refuse_value(text,
                 "an address such as 8080, 0.0.0.0:8080 or [::1]:8080, with a port up to 65535");
  }
  address.port = *port;
  return address;
}

std::string to_string(const Address& address) {
  if (address.host.find(':') != kNowhere) return fmt::format("[{}]:{}", address.host, address.port);
  return fmt::format("{}:{}", address.host, address.port);
}

std::string parse_model(std::string_view text) {
  const std::string word = lower_case(trimmed(text));
  if (word.empty())
    throw UsageError("no model is named; use gaze, classic, novelty or a model's file");
  return word == kGazeModel || word == kClassicModel || word == kNoveltyModel ? word
                                                                              : std::string(text);
}

std::optional<devices::DeviceId> parse_one_device(std::string_view text) {
  const std::vector<devices::DeviceId> ids = devices::parse_device_list(text);
  if (ids.size() > 1) throw UsageError(fmt::format("'{}' is a list; name one device", text));
  if (ids.empty()) return std::nullopt;
  return ids[0];
}

std::string format_devices(std::span<const devices::DeviceId> ids) {
  std::vector<std::string> names;
  for (const devices::DeviceId id : ids) names.push_back(to_string(id));
  return names.empty() ? "auto" : joined(names, ",");
}

}  // namespace pulvinar::options
