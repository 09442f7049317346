#include "core/error.h"
#include "models/onnx/session.h"

// In place of runtime.cpp and session.cpp, where the build has no header of ONNX Runtime.
namespace pulvinar::models::onnx {

std::unique_ptr<Session> open_session(const std::filesystem::path& /*file*/,
                                      devices::Queue& /*queue*/, int /*threads*/) {
  throw Error(
      "this build lacks ONNX Runtime; run scripts/fetch-onnxruntime, or install "
      "libonnxruntime-dev, and build again");
}

}  // namespace pulvinar::models::onnx
