#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "devices/device.h"
#include "models/files/safetensors.h"
#include "models/recognition/images.h"

namespace pulvinar::models {

/// The queues that share some work. There is at least one, and no other thread uses them meanwhile.
using Queues = std::span<devices::Queue* const>;

/// The result of classifying one picture.
struct Classification {
  int label = 0;         ///< The likeliest class.
  float confidence = 0;  ///< In that class against the others, from 0 to 1.
  bool known = true;     ///< False if it is clutter, or like nothing that was learned.

  /// For each class, a value that rises with its likelihood, and compares between pictures.
  std::vector<float> scores{};
};

/// A recogniser, loaded on devices. One thread at a time may use it.
class Classifier {
 public:
  virtual ~Classifier() = default;

  /// `images` are on the first queue's device, in order with its work. Waits for the
  /// classifications.
  virtual std::vector<Classification> classify(const ImageBatch& images) = 0;
};

/// A trained model, on the host. It never changes, and any thread may use it.
class Recogniser {
 public:
  virtual ~Recogniser() = default;

  /// The name of its Family.
  [[nodiscard]] virtual std::string_view family() const = 0;
  [[nodiscard]] virtual const std::vector<std::string>& classes() const = 0;
  [[nodiscard]] virtual InputShape input() const = 0;

  /// The queues and this must outlive the result.
  [[nodiscard]] virtual std::unique_ptr<Classifier> load(Queues queues) const = 0;

  /// A copy that also knows `name`, or knows it better, from a few `examples`. Throws UsageError
  /// if its family cannot learn that way.
  [[nodiscard]] virtual std::shared_ptr<const Recogniser> with_class(
      const std::string& name, std::span<const Example> examples, Queues queues) const = 0;

  /// What its family needs to open it again. The file's writer adds the format, the family, the
  /// classes and the input's shape.
  [[nodiscard]] virtual TensorFile store() const = 0;
};

}  // namespace pulvinar::models
