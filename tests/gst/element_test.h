#pragma once

#include <gmock/gmock.h>
#include <gst/check/gstharness.h>

#include <string>
#include <vector>

#include "gst/footage.h"
#include "gst/handles.h"

namespace pulvinar::gst {

/// The element, quick and on the CPU, as in a pipeline's description. Properties may follow.
inline const std::string kElement = "pulvinarsaliency devices=cpu size=64 attach-map=true ";

/// Fails if GLib warns, or if the leak tracer finds an object that has outlived the test.
class ElementTest : public testing::Test {
 protected:
  static void SetUpTestSuite();
  void TearDown() override { EXPECT_THAT(collect_leaks(), testing::IsEmpty()); }

  /// Releases every object that is still alive, and gives the names of their types.
  static std::vector<std::string> collect_leaks();
};

using Buffers = std::vector<Owned<GstBuffer>>;

/// An element or a pipeline, with a bus. It is stopped at destruction.
class Launch {
 public:
  explicit Launch(const std::string& description);
  ~Launch();

  [[nodiscard]] GstElement* get() const { return element_.get(); }

  /// A pipeline's child, which the pipeline keeps alive.
  [[nodiscard]] GstElement* child(const char* name) const;

  /// The next message of these types, if one has been posted.
  Owned<GstMessage> message(int types);

  /// The next error's domain, code and text, as in "gst-stream-error-quark 11: ...".
  std::string error();

  /// Sets the state, and waits until it has been reached.
  void reach(GstState state);

  /// Plays until the appsink of this name has all.
  Buffers play(const char* sink = "sink");

 private:
  Owned<GstElement> element_;
  Owned<GstBus> bus_;
};

/// The element, playing in a GstHarness.
class ElementHarness : public Launch {
 public:
  explicit ElementHarness(const std::string& properties = "", const Footage& footage = {});
  ~ElementHarness() { gst_harness_teardown(harness_); }

  [[nodiscard]] GstHarness* harness() const { return harness_; }

  /// Sends new caps.
  void change_to(const Footage& footage);

  GstFlowReturn push(Owned<GstBuffer> buffer);
  void push_event(GstEvent* event);

  /// Pushes the footage's frames from `first` to before `end`.
  void feed(int first, int end);

  /// All that has come out since the last call.
  Buffers output();

 private:
  GstHarness* harness_;
  Footage footage_;
};

// What a buffer that came out says. These throw if it has no record.
const GstStructure* record_of(const Owned<GstBuffer>& buffer);
std::string json_of(const Owned<GstBuffer>& buffer);
std::vector<float> map_of(const Owned<GstBuffer>& buffer);

/// The footage's frame numbers, by the buffers' times.
std::vector<int> numbers_of(const Buffers& buffers);

std::string bytes_of(GstBuffer* buffer);

}  // namespace pulvinar::gst
