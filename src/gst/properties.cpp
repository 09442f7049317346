#include "gst/properties.h"

#include <gst/gst.h>

#include <utility>

#include "gst/option_specs.h"

namespace pulvinar::gst {
namespace {

enum Id : unsigned {
  config_id = 1,
  metadata_only_id,
  post_messages_id,
  attach_map_id,
  recognize_upstream_id,
  frame_delay_id,
  first_option_id,
};

constexpr int kLongestDelay = 64;
constexpr auto kWhenStopped =
    static_cast<GParamFlags>(G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY);
constexpr auto kWhilePlaying = static_cast<GParamFlags>(G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS |
                                                        GST_PARAM_MUTABLE_PLAYING);

}  // namespace

void Properties::install(GObjectClass* type) {
  const auto add_switch = [type](Id id, const char* name, const char* nick, const char* help) {
    g_object_class_install_property(type, id,
                                    g_param_spec_boolean(name, nick, help, FALSE, kWhilePlaying));
  };
  add_switch(metadata_only_id, "metadata-only", "Metadata only",
             "Draw nothing, and pass the pixels on without a copy");
  add_switch(post_messages_id, "post-messages", "Post messages",
             "Post each frame's record on the bus");
  add_switch(attach_map_id, "attach-map", "Attach map",
             "Add the map itself to each record: float32, at analysis size");
  add_switch(
      recognize_upstream_id, "recognize-upstream", "Recognize upstream",
      "Name the regions that upstream elements have attached, with the model of 'recognize'");
  g_object_class_install_property(
      type, config_id,
      g_param_spec_string("config", "Config", "A TOML file of options; properties that are set win",
                          nullptr, kWhenStopped));
  g_object_class_install_property(
      type, frame_delay_id,
      g_param_spec_int("frame-delay", "Frame delay",
                       "Frames to hold back, so that several are analysed at once", 0,
                       kLongestDelay, 0, kWhenStopped));

  for (unsigned id = first_option_id; const OptionInfo& option : OptionInfo::all()) {
    if (option.scope() == OptionInfo::Scope::pipeline) continue;
    g_object_class_install_property(type, id++, make_option_spec(option));
  }
}

void Properties::set(unsigned id, const GValue* value, const GParamSpec* spec) {
  const std::scoped_lock lock(mutex_);
  switch (id) {
    case config_id:
      config_ = option_text(value);
      break;
    case metadata_only_id:
      delivery_.metadata_only = g_value_get_boolean(value);
      break;
    case post_messages_id:
      delivery_.post_messages = g_value_get_boolean(value);
      break;
    case attach_map_id:
      delivery_.attach_map = g_value_get_boolean(value);
      break;
    case recognize_upstream_id:
      delivery_.recognize_upstream = g_value_get_boolean(value);
      break;
    case frame_delay_id:
      frame_delay_ = g_value_get_int(value);
      break;
    default:
      given_[spec->name] = option_text(value);
      if (given_[spec->name].empty()) given_.erase(spec->name);
      if (spec->flags & GST_PARAM_MUTABLE_PLAYING) changes_[spec->name] = value_of(spec->name);
  }
}

void Properties::get(unsigned id, GValue* value, const GParamSpec* spec) const {
  const std::scoped_lock lock(mutex_);
  switch (id) {
    case config_id:
      return set_from_option_text(value, config_);
    case metadata_only_id:
      return g_value_set_boolean(value, delivery_.metadata_only);
    case post_messages_id:
      return g_value_set_boolean(value, delivery_.post_messages);
    case attach_map_id:
      return g_value_set_boolean(value, delivery_.attach_map);
    case recognize_upstream_id:
      return g_value_set_boolean(value, delivery_.recognize_upstream);
    case frame_delay_id:
      return g_value_set_int(value, frame_delay_);
    default:
      return set_from_option_text(value, value_of(spec->name));
  }
}

Options Properties::resolve() {
  const std::scoped_lock lock(mutex_);
  Options options;
  if (!config_.empty()) options.load(config_);
  from_config_ = options;
  for (const auto& [name, text] : given_) options.set(name, text);
  return options;
}

OptionValues Properties::take_changes() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(changes_, {});
}

Delivery Properties::delivery() const {
  const std::scoped_lock lock(mutex_);
  return delivery_;
}

int Properties::frame_delay() const {
  const std::scoped_lock lock(mutex_);
  return frame_delay_;
}

std::string Properties::value_of(const std::string& option) const {
  const auto found = given_.find(option);
  return found != given_.end() ? found->second : from_config_.get(option);
}

}  // namespace pulvinar::gst
