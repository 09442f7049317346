#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "watch/camera.h"

namespace pulvinar::watch {

struct CameraView {
  CameraSection section;
  int stream = 0;
  options::Settings settings;
};

/// The cameras of `pulvinar watch`. A change leaves the cameras that it does not touch running, and
/// one that is refused changes nothing. Thread safe.
class CameraRig {
 public:
  using Edit = std::function<void(std::vector<CameraSection>&)>;

  /// `config` has been read from `source`. The cameras start at the first `tend`. Throws Error.
  CameraRig(RigSource source, RigConfig config, stream::Monitor& monitor);
  CameraRig(const CameraRig&) = delete;
  CameraRig& operator=(const CameraRig&) = delete;

  /// Stops the cameras, and completes their outputs.
  ~CameraRig();

  /// Reads the config file again. Cameras that only the API knows stay. Throws Error.
  void reload();

  /// For the API. Throws Error, as `edit` may.
  void change(const Edit& edit);

  /// Starts what is due, and deletes what is too old. Call it often. Returns false once every
  /// camera has ended and none can be added. Throws Error if the rig cannot go on.
  bool tend();

  /// Completes the outputs, once `tend` has returned false. Throws Error if a camera has been given
  /// up, or an output's reader has gone.
  void finish();

  [[nodiscard]] std::vector<CameraView> cameras() const;
  [[nodiscard]] std::string api_token() const;

  /// Null without one.
  [[nodiscard]] Store* store() { return outputs_.store(); }

 private:
  using Cameras = std::map<std::string, std::unique_ptr<Camera>>;

  void apply(RigConfig config, std::set<std::string> file_names, bool rechecks_all);
  Cameras prepare(const RigConfig& config, bool rechecks_all);
  void retire(const RigConfig& config, const Cameras& replacements);
  [[nodiscard]] std::optional<std::string> reader_gone() const;

  RigSource source_;
  stream::StreamFactory factory_;
  Outputs outputs_;

  mutable std::mutex mutex_;
  RigConfig config_;
  std::set<std::string> file_names_;  ///< Of the cameras of the config file and the command line.
  std::vector<CameraSection> added_;  ///< The others, which the API has added.
  Retention retention_;
  Cameras cameras_;
  int next_number_ = 0;
  stream::Clock::time_point tidy_at_;
};

}  // namespace pulvinar::watch
