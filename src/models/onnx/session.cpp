#include "models/onnx/session.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <functional>
#include <future>
#include <mutex>
#include <numeric>
#include <shared_mutex>

#include "core/half.h"
#include "core/log.h"
#include "models/onnx/runtime.h"

namespace pulvinar::models::onnx {
namespace {

/// In the order of Element.
constexpr std::array kElementCodes{
    ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT, ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8, ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64};
constexpr std::array<std::size_t, kElementCodes.size()> kElementBytes{4, 2, 1, 4, 8};

OrtAllocator* host_allocator() {
  OrtAllocator* allocator = nullptr;
  check(api().GetAllocatorWithDefaultOptions(&allocator));
  return allocator;
}

std::string take_text(char* text) {
  if (text == nullptr) return {};
  std::string copy = text;
  check(api().AllocatorFree(host_allocator(), text));
  return copy;
}

TensorInfo describe(std::string name, const OrtTensorTypeAndShapeInfo* tensor) {
  if (tensor == nullptr) return {std::move(name)};
  ONNXTensorElementDataType code{};
  std::size_t rank = 0;
  check(api().GetTensorElementType(tensor, &code));
  check(api().GetDimensionsCount(tensor, &rank));
  Shape shape(rank);
  check(api().GetDimensions(tensor, shape.data(), rank));
  const auto element =
      static_cast<Element>(std::ranges::find(kElementCodes, code) - kElementCodes.begin());
  return {std::move(name), element, std::move(shape)};
}

template <class Count, class Name, class Type>
std::vector<TensorInfo> list_tensors(const OrtSession* session, Count get_count, Name get_name,
                                     Type get_type) {
  std::size_t count = 0;
  check(get_count(session, &count));
  std::vector<TensorInfo> all;
  for (std::size_t index = 0; index < count; ++index) {
    const auto type = make(api().ReleaseTypeInfo, get_type, session, index);
    const OrtTensorTypeAndShapeInfo* tensor = nullptr;
    char* name = nullptr;
    check(api().CastTypeInfoToTensorInfo(type.get(), &tensor));
    check(get_name(session, index, host_allocator(), &name));
    all.push_back(describe(take_text(name), tensor));
  }
  return all;
}

template <class T>
Output converted(Shape shape, const void* data, std::size_t count) {
  const auto* values = static_cast<const T*>(data);
  const auto floats = std::make_shared<std::vector<float>>(values, values + count);
  return {std::move(shape), *floats, floats};
}

/// Returns whether it could.
bool use_gpu(OrtSessionOptions& options, devices::Queue& queue) try {
  preload_cuda_libraries();
  const auto cuda = make(api().ReleaseCUDAProviderOptions, api().CreateCUDAProviderOptions);
  const std::string ordinal = std::to_string(queue.device().id().ordinal);
  // A search by timing could choose another algorithm, with other rounding, in each run.
  const std::array keys{"device_id", "cudnn_conv_algo_search", "arena_extend_strategy"};
  const std::array values{ordinal.c_str(), "HEURISTIC", "kSameAsRequested"};
  check(api().UpdateCUDAProviderOptions(cuda.get(), keys.data(), values.data(), keys.size()));
  check(api().UpdateCUDAProviderOptionsWithValue(cuda.get(), "user_compute_stream",
                                                 queue.native_handle()));
  check(api().SessionOptionsAppendExecutionProvider_CUDA_V2(&options, cuda.get()));
  return true;
} catch (const RuntimeError& error) {
  static std::atomic_flag has_warned;
  if (!has_warned.test_and_set()) {
    log::warning("networks run on the CPU; for the GPU, run 'scripts/fetch-onnxruntime cuda': {}",
                 error.what());
  }
  return false;
}

std::string explain_refusal(const RuntimeError& error) {
  const std::string_view message = error.what();
  const auto has = [&](std::string_view part) { return message.find(part) != message.npos; };
  if (error.code == ORT_INVALID_PROTOBUF || has("No graph was found")) {
    return "is truncated, or is no ONNX file; export or download it again";
  }
  const bool lacks_operator =
      error.code == ORT_NOT_IMPLEMENTED || has("not a registered") || has("No Op registered");
  return fmt::format(
      "{}: {}",
      lacks_operator ? "needs an operator that this ONNX Runtime lacks" : "cannot be loaded",
      message);
}

/// ONNX Runtime may wait for the whole GPU in any call, which CUDA forbids during a capture.
std::shared_timed_mutex& capture_mutex() {
  static std::shared_timed_mutex mutex;
  return mutex;
}

class RuntimeSession final : public Session {
 public:
  RuntimeSession(const std::filesystem::path& file, devices::Queue& queue, int threads)
      : name_(file), queue_(queue) {
    const std::shared_lock lock(capture_mutex());
    OrtEnv& env = environment();
    const auto options = make(api().ReleaseSessionOptions, api().CreateSessionOptions);
    on_gpu_ = !queue.device().shares_host_memory() && use_gpu(*options, queue);
    check(api().SetIntraOpNumThreads(options.get(), on_gpu_ ? 1 : threads));
    // Its idle threads would take the cores from decoding.
    check(api().AddSessionConfigEntry(options.get(), "session.force_spinning_stop", "1"));
    session_ = make(api().ReleaseSession, api().CreateSession, &env, file.c_str(), options.get());
    inputs_ = list_tensors(session_.get(), api().SessionGetInputCount, api().SessionGetInputName,
                           api().SessionGetInputTypeInfo);
    outputs_ = list_tensors(session_.get(), api().SessionGetOutputCount, api().SessionGetOutputName,
                            api().SessionGetOutputTypeInfo);
  }

  [[nodiscard]] const std::vector<TensorInfo>& inputs() const override { return inputs_; }
  [[nodiscard]] const std::vector<TensorInfo>& outputs() const override { return outputs_; }

  [[nodiscard]] std::string metadata(const char* key) const override {
    const auto all =
        make(api().ReleaseModelMetadata, api().SessionGetModelMetadata, session_.get());
    char* value = nullptr;
    check(api().ModelMetadataLookupCustomMetadataMap(all.get(), host_allocator(), key, &value));
    return take_text(value);
  }

  std::vector<Output> run(std::span<const Input> inputs,
                          std::span<const std::string> outputs) override try {
    std::vector<devices::Buffer> downloads;
    const auto binding = replay_ ? captured_ : bind_all(inputs, outputs, downloads);
    if (replay_) {
      replay_();
    } else {
      const std::shared_lock lock(capture_mutex());
      check(api().RunWithBinding(session_.get(), nullptr, binding.get()));
    }
    std::vector<Output> results;
    for (const std::shared_ptr<OrtValue>& value : bound_outputs(*binding)) {
      results.push_back(read(value));
    }
    return results;
  } catch (const RuntimeError& error) {
    queue_.finish();  // Throws if the cause is the GPU.
    throw RunError(fmt::format("{} has failed: {}", name_, error.what()));
  }

  void capture(std::span<const Input> inputs, std::span<const std::string> outputs) override {
    if (!on_gpu_ || !std::ranges::all_of(inputs, &Input::on_device)) return;
    std::vector<devices::Buffer> no_downloads;
    captured_ = bind_all(inputs, outputs, no_downloads);
    const auto options = make(api().ReleaseRunOptions, api().CreateRunOptions);
    check(api().AddRunConfigEntry(options.get(), "disable_synchronize_execution_providers", "1"));
    const auto enqueue = [&] {
      check(api().RunWithBinding(session_.get(), options.get(), captured_.get()));
    };
    try {
      const std::shared_lock lock(capture_mutex());
      for (int run = 0; run < 2; ++run) enqueue();  // After these, it allocates nothing.
    } catch (const RuntimeError&) {
      return;  // The shape of an output varies.
    }
    queue_.finish();
    const std::unique_lock lock(capture_mutex(), std::chrono::seconds(2));
    if (!lock) return;
    // A capture that fails leaves an error in its thread, which would fail the next run there.
    replay_ = std::async(std::launch::async, [&] { return queue_.capture(enqueue); }).get();
    log::debug("{} {} as a CUDA graph", name_, replay_ ? "runs" : "cannot run");
  }

 private:
  std::shared_ptr<OrtIoBinding> bind_all(std::span<const Input> inputs,
                                         std::span<const std::string> outputs,
                                         std::vector<devices::Buffer>& downloads) {
    auto binding = make(api().ReleaseIoBinding, api().CreateIoBinding, session_.get());
    for (const Input& input : inputs) bind(*binding, input, downloads);
    for (const std::string& name : outputs) {
      check(api().BindOutputToDevice(binding.get(), name.c_str(), memory(on_gpu_).get()));
    }
    return binding;
  }

  [[nodiscard]] Handle<OrtMemoryInfo> memory(bool on_gpu) const {
    return make(api().ReleaseMemoryInfo, api().CreateMemoryInfo, on_gpu ? "Cuda" : "Cpu",
                OrtArenaAllocator, on_gpu ? queue_.device().id().ordinal : 0, OrtMemTypeDefault);
  }

  devices::Buffer download(const void* data, std::size_t bytes) {
    devices::Buffer copy = queue_.device().staging().acquire(bytes);
    queue_.copy(copy.get(), data, bytes);
    queue_.finish();
    return copy;
  }

  void bind(OrtIoBinding& binding, const Input& input, std::vector<devices::Buffer>& downloads) {
    const auto& [name, element, shape] = input.info;
    void* data = input.bytes.data();
    if (input.on_device && !on_gpu_ && !queue_.device().shares_host_memory()) {
      data = downloads.emplace_back(download(data, input.bytes.size())).get();
    }
    const auto value =
        make(api().ReleaseValue, api().CreateTensorWithDataAsOrtValue,
             memory(input.on_device && on_gpu_).get(), data, input.bytes.size(), shape.data(),
             shape.size(), kElementCodes.at(static_cast<int>(element)));
    check(api().BindInput(&binding, name.c_str(), value.get()));
  }

  static std::vector<std::shared_ptr<OrtValue>> bound_outputs(const OrtIoBinding& binding) {
    OrtValue** values = nullptr;
    std::size_t count = 0;
    check(api().GetBoundOutputValues(&binding, host_allocator(), &values, &count));
    std::vector<std::shared_ptr<OrtValue>> owned;
    for (OrtValue* value : std::span(values, count)) owned.emplace_back(value, api().ReleaseValue);
    check(api().AllocatorFree(host_allocator(), static_cast<void*>(values)));
    return owned;
  }

  Output read(const std::shared_ptr<OrtValue>& value) {
    const auto type =
        make(api().ReleaseTensorTypeAndShapeInfo, api().GetTensorTypeAndShape, value.get());
    const auto [name, element, shape] = describe("", type.get());
    const auto count = std::reduce(shape.begin(), shape.end(), std::size_t{1}, std::multiplies());
    if (element == Element::other) throw Error(fmt::format("{} gives no numbers", name_));
    if (count == 0) return {shape, {}, nullptr};
    void* data = nullptr;
    check(api().GetTensorMutableData(value.get(), &data));
    std::shared_ptr<const void> owner(value, data);
    if (on_gpu_) owner = download(data, count * kElementBytes.at(static_cast<int>(element)));
    switch (element) {
      case Element::float16:
        return converted<Half>(shape, owner.get(), count);
      case Element::uint8:
        return converted<std::uint8_t>(shape, owner.get(), count);
      case Element::int32:
        return converted<std::int32_t>(shape, owner.get(), count);
      case Element::int64:
        return converted<std::int64_t>(shape, owner.get(), count);
      default:
        return {shape, {static_cast<const float*>(owner.get()), count}, owner};
    }
  }

  std::string name_;
  devices::Queue& queue_;
  bool on_gpu_ = false;
  Handle<OrtSession> session_{nullptr, nullptr};
  std::vector<TensorInfo> inputs_;
  std::vector<TensorInfo> outputs_;
  std::shared_ptr<OrtIoBinding> captured_;
  std::function<void()> replay_;
};

}  // namespace

std::unique_ptr<Session> open_session(const std::filesystem::path& file, devices::Queue& queue,
                                      int threads) try {
  return std::make_unique<RuntimeSession>(file, queue, threads);
} catch (const RuntimeError& error) {
  throw Error(fmt::format("{} {}", file.string(), explain_refusal(error)));
}

}  // namespace pulvinar::models::onnx
