#include "watch/web/api.h"

#include <algorithm>

#include "core/log.h"
#include "core/redact.h"
#include "core/text.h"
#include "watch/config/camera_json.h"
#include "watch/web/json_reply.h"

namespace pulvinar::watch {
namespace {

using serve::Reply;
using serve::Request;

constexpr std::string_view kCameraPath = "/api/cameras/";

class NoSuchCamera : public Error {
 public:
  NoSuchCamera() : Error("there is no camera of that name; PUT adds one") {}
};

Reply refusal(int status, std::string_view error) {
  return json_reply([&](JsonWriter& json) { json.member("error", redact(error)); }, status);
}

/// It takes the same time wherever they differ.
bool is_same_secret(std::string_view given, std::string_view secret) {
  std::size_t difference = given.size() ^ secret.size();
  for (std::size_t i = 0; i < given.size(); ++i) {
    difference |= static_cast<unsigned char>(given[i] ^ secret[i % secret.size()]);
  }
  return difference == 0;
}

bool has_token(const Request& request, std::string_view token) {
  constexpr std::string_view kScheme = "bearer ";
  const std::string_view header = request.authorization;
  return lower_case(header.substr(0, kScheme.size())) == kScheme &&
         is_same_secret(trimmed(header.substr(kScheme.size())), token);
}

void write_masked(JsonWriter& json, const CameraView& camera) {
  CameraSection masked = camera.section;
  masked.input = redact_address(masked.input);
  for (auto& [option, value] : masked.values) {
    if (option->kind == Parameter::Kind::output) value = redact_address(value);
  }
  json.member("name", masked.name).member("stream", camera.stream).key("config").begin_object();
  write_camera_json(json, masked);
  json.end_object();
}

Reply show_camera(const CameraRig& rig, const std::string& name, int status) {
  for (const CameraView& camera : rig.cameras()) {
    if (camera.section.name != name) continue;
    return json_reply([&](JsonWriter& json) { write_masked(json, camera); }, status);
  }
  throw NoSuchCamera();
}

Reply change_camera(CameraRig& rig, const std::string& name, const Request& request) {
  bool is_new = false;
  rig.change([&](std::vector<CameraSection>& cameras) {
    auto camera = std::ranges::find(cameras, name, &CameraSection::name);
    is_new = camera == cameras.end();
    if (is_new && request.method != "PUT") throw NoSuchCamera();
    if (is_new) camera = cameras.emplace(camera);
    if (request.method == "DELETE") return void(cameras.erase(camera));
    if (request.method == "PUT") *camera = {name};
    camera->where.clear();
    apply_camera_json(request.body, *camera);
  });
  if (is_new) log::info("{}: added", name);
  if (request.method == "DELETE") return json_reply([](JsonWriter& /*json*/) {});
  return show_camera(rig, name, is_new ? 201 : 200);
}

Reply route_api(CameraRig& rig, const Request& request) {
  const std::string& method = request.method;
  const bool reads = method == "GET" || method == "HEAD";
  if (request.path == "/api/cameras" && reads) {
    return json_reply([&](JsonWriter& json) {
      json.key("cameras").objects(rig.cameras(),
                                  [&](const CameraView& camera) { write_masked(json, camera); });
    });
  }
  const bool changes = method == "PUT" || method == "PATCH" || method == "DELETE";
  if (!request.path.starts_with(kCameraPath) || !(reads || changes)) {
    return refusal(404, "use GET /api/cameras, or GET, PUT, PATCH or DELETE /api/cameras/NAME");
  }
  const std::string name = request.path.substr(kCameraPath.size());
  return reads ? show_camera(rig, name, 200) : change_camera(rig, name, request);
}

}  // namespace

Reply answer_api(CameraRig& rig, const Request& request) try {
  const std::string token = rig.api_token();
  if (token.empty()) return refusal(404, "the API is off; set api-token in the config");
  if (request.has_origin) return refusal(403, "the API answers no web page");
  if (!has_token(request, token)) return refusal(401, "send 'Authorization: Bearer TOKEN'");
  return route_api(rig, request);
} catch (const NoSuchCamera& error) {
  return refusal(404, error.what());
} catch (const UsageError& error) {
  return refusal(400, error.what());
} catch (const Error& error) {
  return refusal(500, error.what());
}

}  // namespace pulvinar::watch
