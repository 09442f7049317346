#pragma once

#include <onnxruntime_c_api.h>

#include <memory>

#include "core/error.h"

namespace pulvinar::models::onnx {

/// Loads the library at the first call. Throws Error, which says what to install.
const OrtApi& api();
OrtEnv& environment();

/// Loads the CUDA libraries that lie beside it, where its CUDA provider would not look.
void preload_cuda_libraries();

/// With ONNX Runtime's own message.
class RuntimeError : public Error {
 public:
  RuntimeError(OrtErrorCode error_code, const std::string& message)
      : Error(message), code(error_code) {}

  OrtErrorCode code;
};

/// Throws RuntimeError unless `status` is null.
void check(OrtStatus* status);

/// Calls `create(arguments..., &made)`, and owns what that has made.
template <class T, class Create, class... Arguments>
auto make(void (*release)(T*), Create create, Arguments... arguments) {
  T* made = nullptr;
  check(create(arguments..., &made));
  return std::unique_ptr<T, void (*)(T*)>(made, release);
}

template <class T>
using Handle = std::unique_ptr<T, void (*)(T*)>;

}  // namespace pulvinar::models::onnx
