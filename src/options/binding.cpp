#include "options/binding.h"

#include "core/error.h"
#include "core/text.h"

namespace pulvinar::options::binding {

Value flag(bool Settings::*member) {
  return custom(member, Kind::flag, "", parse_flag,
                [](bool on) { return std::string(on ? "true" : "false"); });
}

Value text(std::string Settings::*member, std::string_view placeholder, Kind kind) {
  const auto parse = [](std::string_view given) {
    if (given.empty()) throw UsageError("the value is empty; give one, or leave the option out");
    return std::string(given);
  };
  return custom(member, kind, placeholder, parse, std::identity{});
}

Value size(models::SizeRequest Settings::*member) {
  return custom(member, Kind::text, "N|WxH|native", parse_size,
                [](const models::SizeRequest& request) { return to_string(request); });
}

Value model(std::string Settings::*member) {
  const auto parse = [](std::string_view given) {
    const std::string word = lower_case(trimmed(given));
    if (word.empty()) throw UsageError("no model is named; use gaze, classic or a model's file");
    return word == kGazeModel || word == kClassicModel ? word : std::string(given);
  };
  return custom(member, Kind::text, "gaze|classic|FILE", parse, std::identity());
}

Value aspect(Ratio Settings::*member) {
  return custom(member, Kind::text, "W:H", parse_aspect, [](Ratio shape) {
    return fmt::format("{}:{}", shape.numerator, shape.denominator);
  });
}

Value address(std::optional<Address> Settings::*member) {
  return custom(member, Kind::text, "[HOST:]PORT", parse_address,
                [](const Address& where) { return to_string(where); });
}

Value stages(std::vector<operators::StageSpec> Settings::*member) {
  return custom(member, Kind::stages, "STAGES", operators::parse_stages, operators::to_text);
}

Value device(std::optional<devices::DeviceId> Settings::*member) {
  const auto parse = [](std::string_view given) -> std::optional<devices::DeviceId> {
    const std::vector<devices::DeviceId> ids = devices::parse_device_list(given);
    if (ids.size() > 1) throw UsageError(fmt::format("'{}' is a list; name one device", given));
    if (ids.empty()) return std::nullopt;
    return ids[0];
  };
  return custom(member, Kind::text, "DEVICE", parse,
                [](devices::DeviceId id) { return to_string(id); });
}

Value device_list(std::vector<devices::DeviceId> Settings::*member) {
  const auto show = [](const std::vector<devices::DeviceId>& ids) {
    std::string list;
    for (const devices::DeviceId id : ids) list.append(list.empty() ? "" : ",") += to_string(id);
    return list.empty() ? "auto" : list;
  };
  return custom(member, Kind::list, "LIST", devices::parse_device_list, show);
}

}  // namespace pulvinar::options::binding
