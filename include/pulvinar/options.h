#pragma once

#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "pulvinar/export.h"
#include "pulvinar/stage.h"

namespace pulvinar {

namespace api {
struct Access;
}

/// The options of `pulvinar run`, by their names without the dashes, and with their values as text:
/// "true" or "false" for a flag. As thread safe as a std::string.
class PULVINAR_EXPORT Options {
 public:
  Options();

  /// As in `Options{{"model", "classic"}, {"size", "640"}}`.
  Options(std::initializer_list<std::pair<std::string_view, std::string_view>> values);

  /// The options of `pulvinar reframe` or `pulvinar encode`. With them, a Pipeline or an Engine
  /// does what that command does.
  static Options reframe();
  static Options encode();

  /// Throws UsageError for an unknown name or a bad value, and then changes nothing.
  Options& set(std::string_view name, std::string_view value);

  /// Sets what a TOML config file gives, and leaves the rest. Throws UsageError with the line of
  /// the first mistake, and then changes nothing.
  Options& load(const std::string& config_file);

  /// What `set` would take; empty if the option has no value. Throws UsageError if it is unknown.
  [[nodiscard]] std::string get(std::string_view name) const;

  /// Runs `stage` on every frame, after the option "stages" and those that were added before.
  /// `name` is its key in records: letters, digits, - and _. Throws UsageError for a bad argument.
  Options& add_stage(std::string_view name, std::shared_ptr<Stage> stage,
                     const StageOptions& options = {});

  /// Gives each Result the pixels of its frame.
  Options& keep_pixels(Memory memory = Memory::host);

  // Copies are cheap, and moving copies, so that no Options is ever empty.
  Options(const Options&) = default;
  Options& operator=(const Options&) = default;

 private:
  friend api::Access;
  struct State;
  std::shared_ptr<const State> state_;
};

/// Describes one option, for a front end to offer. Its views of text end in a zero byte, and stay
/// valid for good.
class PULVINAR_EXPORT OptionInfo {
 public:
  enum class Kind {
    flag,
    integer,
    number,
    choice,
    list,  ///< Words with commas between them.
    text,
  };

  enum class Scope {
    pipeline,  ///< Of inputs and outputs: a Processor ignores it.
    analysis,  ///< A Processor takes it when it is made.
    drawing,   ///< Processor::set also changes it between frames.
  };

  /// Every option, in the order of the manual. Later versions may have more.
  static std::vector<OptionInfo> all();

  [[nodiscard]] std::string_view name() const;
  [[nodiscard]] std::string_view help() const;
  [[nodiscard]] Kind kind() const;
  [[nodiscard]] Scope scope() const;

  /// What Options::get gives until the option is set.
  [[nodiscard]] std::string default_value() const;

  /// The range of an integer or a number.
  [[nodiscard]] double least() const;
  [[nodiscard]] double most() const;

  /// The values of a choice. Later versions may add some at the end.
  [[nodiscard]] std::vector<std::string_view> choices() const;

 private:
  explicit OptionInfo(std::size_t index) : index_(index) {}

  std::size_t index_;
};

}  // namespace pulvinar
