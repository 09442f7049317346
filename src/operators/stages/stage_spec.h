#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/parameter.h"
#include "devices/device_id.h"

namespace pulvinar::operators {

class Stage;
struct StageKind;

/// A stage as the user asks for it.
struct StageSpec {
  std::string kind;
  ParameterText given{};
  std::optional<devices::DeviceId> device{};
  std::string name{};  ///< Its key in a record, where that is not `kind`.

  [[nodiscard]] const std::string& key() const { return name.empty() ? kind : name; }

  /// Throws UsageError for an unknown kind or a bad choice.
  [[nodiscard]] std::unique_ptr<Stage> make() const;

  friend bool operator==(const StageSpec&, const StageSpec&) = default;
};

/// Reads text such as `filter chain="blur | dim" ! edges sharp device=cuda:1`, and checks every
/// choice. A second stage of a kind is named as in "edges2". Throws UsageError.
std::vector<StageSpec> parse_stages(std::string_view text);

/// What `parse_stages` takes.
std::string to_text(std::span<const StageSpec> stages);

bool any_reads_heat(std::span<const StageSpec> stages);

}  // namespace pulvinar::operators
