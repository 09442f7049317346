#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/error.h"
#include "devices/device.h"

/// Runs users' networks through ONNX Runtime, which is loaded at the first use.
namespace pulvinar::models::onnx {

enum class Element { float32, float16, uint8, int32, int64, other };

using Shape = std::vector<std::int64_t>;

struct TensorInfo {
  std::string name;
  Element element = Element::other;
  Shape shape{};  ///< -1 for a free dimension.
};

struct Input {
  TensorInfo info;
  std::span<std::byte> bytes;
  bool on_device = false;  ///< That of the session's queue, and in order with its work.
};

/// On the host, and as float32 whatever the network gives.
struct Output {
  Shape shape;
  std::span<const float> values;
  std::shared_ptr<const void> owner;
};

/// A network has failed on its inputs.
class RunError : public Error {
 public:
  using Error::Error;
};

/// One network, ready on one device. One thread at a time may use it.
class Session {
 public:
  virtual ~Session() = default;

  [[nodiscard]] virtual const std::vector<TensorInfo>& inputs() const = 0;
  [[nodiscard]] virtual const std::vector<TensorInfo>& outputs() const = 0;

  /// Empty if the file has no such entry.
  [[nodiscard]] virtual std::string metadata(const char* key) const = 0;

  /// Waits for the outputs of these names. Throws DeviceError if the GPU has failed, and RunError
  /// if the network has.
  virtual std::vector<Output> run(std::span<const Input> inputs,
                                  std::span<const std::string> outputs) = 0;

  /// Says that every later run has these arguments, at these addresses. On a GPU it is then one
  /// launch, if the network never involves the host.
  virtual void capture(std::span<const Input> inputs, std::span<const std::string> outputs) = 0;
};

/// It runs on the queue's stream, and the queue must outlive it. If this ONNX Runtime cannot use
/// that GPU, it runs on `threads` of the CPU, with a warning. Throws Error, which says what to
/// install, or what is wrong with the file.
std::unique_ptr<Session> open_session(const std::filesystem::path& file, devices::Queue& queue,
                                      int threads);

/// A session on the CPU, to find out what a network is.
struct TrialSession {
  /// Throws Error as `open_session` does, and if the file names data outside its own folder.
  explicit TrialSession(const std::filesystem::path& file);

  std::shared_ptr<devices::Device> host;
  std::unique_ptr<devices::Queue> queue;
  std::unique_ptr<Session> session;
};

}  // namespace pulvinar::models::onnx
