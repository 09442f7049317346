#pragma once

#include <glib-object.h>
#include <pulvinar/options.h>

#include <map>
#include <mutex>
#include <string>

namespace pulvinar::gst {

/// How a frame and its result are output.
struct Delivery {
  bool metadata_only = false;
  bool post_messages = false;
  bool attach_map = false;
  bool recognize_upstream = false;
};

/// Options by their names, as text.
using OptionValues = std::map<std::string, std::string>;

/// One element's properties: the library's options, and its own. Any thread may use them.
class Properties {
 public:
  static void install(GObjectClass* type);

  void set(unsigned id, const GValue* value, const GParamSpec* spec);
  void get(unsigned id, GValue* value, const GParamSpec* spec) const;

  /// Reads the config file, and gives its options overlaid with the properties that were set. The
  /// others read as the file has them from now on. Throws UsageError.
  Options resolve();

  /// Gives the options that can change while playing, and have since they were last given.
  OptionValues take_changes();

  [[nodiscard]] Delivery delivery() const;
  [[nodiscard]] int frame_delay() const;

 private:
  [[nodiscard]] std::string value_of(const std::string& option) const;

  mutable std::mutex mutex_;
  std::string config_;
  Options from_config_;
  OptionValues given_;
  OptionValues changes_;
  Delivery delivery_;
  int frame_delay_ = 0;
};

}  // namespace pulvinar::gst
