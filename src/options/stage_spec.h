#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/parameter.h"
#include "devices/device_id.h"

namespace pulvinar::stream {
struct Operator;
struct OperatorSetup;
}  // namespace pulvinar::stream

namespace pulvinar::options {

/// A stage as the user asks for it.
struct StageSpec {
  std::string kind;
  ParameterText given{};
  std::optional<devices::DeviceId> device{};
  std::string name{};  ///< Its key in a record, where that is not `kind`.

  [[nodiscard]] const std::string& key() const { return name.empty() ? kind : name; }

  /// `setup` gets this one's key, values and pin. Both throw UsageError for a bad kind or value.
  [[nodiscard]] stream::Operator build(stream::OperatorSetup setup) const;
  void check() const;

  friend bool operator==(const StageSpec&, const StageSpec&) = default;
};

/// Reads text such as `filter chain="blur | dim" ! edges sharp device=cuda:1`, and checks every
/// choice. A second stage of a kind is named as in "edges2". Throws UsageError.
std::vector<StageSpec> parse_stages(std::string_view text);

/// What `parse_stages` takes.
std::string to_text(std::span<const StageSpec> stages);

/// Throws UsageError unless it can be a key in records and metrics.
void check_stage_name(std::string_view name);

}  // namespace pulvinar::options
