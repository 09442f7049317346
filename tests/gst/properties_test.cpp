#include <gst/controller/controller.h>
#include <pulvinar/options.h>

#include "gst/element_test.h"
#include "support/scratch_folder.h"

namespace pulvinar::gst {
namespace {

using testing::HasSubstr;

class PropertiesTest : public ElementTest {
 protected:
  /// As gst-launch takes it.
  static std::string text_of(const Launch& element, const char* name) {
    GValue value = G_VALUE_INIT;
    g_object_get_property(G_OBJECT(element.get()), name, &value);
    const Owned<char> text(G_VALUE_HOLDS_STRING(&value) ? g_value_dup_string(&value)
                                                        : gst_value_serialize(&value));
    g_value_unset(&value);
    return text ? text.get() : "";
  }

  static std::string frame_drawn_with(const std::string& properties, int number) {
    ElementHarness element(properties);
    element.feed(0, number + 1);
    return bytes_of(element.output().at(number).get());
  }

  static std::string failure_to_start(const std::string& properties) {
    Launch element("pulvinarsaliency " + properties);
    EXPECT_EQ(gst_element_set_state(element.get(), GST_STATE_PAUSED), GST_STATE_CHANGE_FAILURE);
    return element.error();
  }

  test::ScratchFolder folder;
};

TEST_F(PropertiesTest, EveryOptionOfAProcessorIsAProperty) {
  const Launch element("pulvinarsaliency");
  for (const OptionInfo& option : OptionInfo::all()) {
    const char* name = option.name().data();
    const GParamSpec* spec = g_object_class_find_property(G_OBJECT_GET_CLASS(element.get()), name);
    ASSERT_EQ(spec != nullptr, option.scope() != OptionInfo::Scope::pipeline) << name;
    if (spec == nullptr) continue;
    EXPECT_EQ((spec->flags & GST_PARAM_MUTABLE_PLAYING) != 0,
              option.scope() == OptionInfo::Scope::drawing);
    if (const std::string text = text_of(element, name); !text.empty()) {
      EXPECT_EQ(Options().set(name, text).get(name), option.default_value());
    }
    for (const std::string_view choice : option.choices()) {
      gst_util_set_object_arg(G_OBJECT(element.get()), name, choice.data());
      EXPECT_EQ(text_of(element, name), choice);
    }
  }
}

TEST_F(PropertiesTest, WarnsOfAPropertyThatCannotChangeWhilePlaying) {
  ElementHarness element;
  g_object_set(element.get(), "opacity", 0.5, "post-messages", TRUE, nullptr);
  EXPECT_FALSE(element.message(GST_MESSAGE_WARNING));
  g_object_set(element.get(), "model", "classic", nullptr);
  const Owned<GstMessage> warning = element.message(GST_MESSAGE_WARNING);
  ASSERT_TRUE(warning);
  GError* error = nullptr;
  gst_message_parse_warning(warning.get(), &error, nullptr);
  EXPECT_THAT(error->message, HasSubstr("model cannot change while playing"));
  g_error_free(error);
}

TEST_F(PropertiesTest, PropertiesWinOverTheConfigFile) {
  test::write_file(folder / "a.toml",
                   "inputs = ['x.mp4']\nmeta = '-'\nview = 'map'\nopacity = 0.25\nsize = 128\n");
  ElementHarness element("view=overlay config=" + folder / "a.toml");
  EXPECT_EQ(text_of(element, "opacity"), "0.25");
  EXPECT_EQ(text_of(element, "size"), "64");
  element.feed(0, 1);
  EXPECT_TRUE(bytes_of(element.output().at(0).get()) == frame_drawn_with("opacity=0.25", 0));
}

TEST_F(PropertiesTest, TheDrawingChangesFromTheNextFrameOn) {
  ElementHarness element("frame-delay=2");
  element.feed(0, 1);
  g_object_set(element.get(), "opacity", 0.25, nullptr);
  element.feed(1, 2);
  gst_util_set_object_arg(G_OBJECT(element.get()), "view", "map");
  element.feed(2, 3);
  g_object_set(element.get(), "metadata-only", TRUE, nullptr);
  element.feed(3, 4);
  g_object_set(element.get(), "metadata-only", FALSE, nullptr);
  gst_util_set_object_arg(G_OBJECT(element.get()), "view", "panel");
  element.feed(4, 5);
  element.push_event(gst_event_new_eos());

  const Buffers output = element.output();
  ASSERT_EQ(output.size(), 5) << element.error();
  EXPECT_TRUE(bytes_of(output[0].get()) == frame_drawn_with("", 0));
  EXPECT_TRUE(bytes_of(output[1].get()) == frame_drawn_with("opacity=0.25", 1));
  EXPECT_TRUE(bytes_of(output[2].get()) == frame_drawn_with("view=map", 2));
  EXPECT_TRUE(bytes_of(output[3].get()) == bytes_of(Footage().frame(3).get()));
  ElementHarness panel("view=panel opacity=0.25");
  panel.feed(4, 5);
  EXPECT_TRUE(bytes_of(output[4].get()) == bytes_of(panel.output().at(0).get()));
}

TEST_F(PropertiesTest, AControllerFadesTheOverlay) {
  ElementHarness element;
  const Owned<GstControlSource> fade(gst_interpolation_control_source_new());
  g_object_set(fade.get(), "mode", GST_INTERPOLATION_MODE_LINEAR, nullptr);
  gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(fade.get()), 0, 0);
  gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(fade.get()), kFrameTime, 1);
  GstObject* object = GST_OBJECT(element.get());
  gst_object_add_control_binding(object,
                                 gst_direct_control_binding_new(object, "opacity", fade.get()));
  element.feed(0, 2);
  const Buffers output = element.output();
  EXPECT_TRUE(bytes_of(output.at(0).get()) == bytes_of(Footage().frame(0).get()));
  EXPECT_TRUE(bytes_of(output.at(1).get()) == frame_drawn_with("opacity=1", 1));
}

TEST_F(PropertiesTest, TheAnalysisChangesAtTheNextStart) {
  Launch pipeline("videotestsrc num-buffers=1 ! video/x-raw,width=96,height=64 ! " + kElement +
                  "name=it ! appsink name=sink sync=false");
  pipeline.reach(GST_STATE_PAUSED);
  g_object_set(pipeline.child("it"), "size", "48x40", nullptr);
  EXPECT_NE(map_of(pipeline.play().at(0)).size(), 48 * 40);
  pipeline.reach(GST_STATE_NULL);  // In READY, appsink would still say that the stream has ended.
  EXPECT_EQ(map_of(pipeline.play().at(0)).size(), 48 * 40);
}

TEST_F(PropertiesTest, BadSettingsAreErrorsOnTheBus) {
  test::write_file(folder / "bad.toml", "\nopacity = 7\n");
  test::write_file(folder / "bad.safetensors", "not a model");
  EXPECT_THAT(failure_to_start("size=%s%n"),
              testing::AllOf(HasSubstr("gst-library-error"), HasSubstr("size"), HasSubstr("%s%n")));
  EXPECT_THAT(failure_to_start("config=" + folder / "bad.toml"), HasSubstr("bad.toml:2"));
  EXPECT_THAT(failure_to_start("config=" + folder / "none.toml"), HasSubstr("none.toml"));
  EXPECT_THAT(failure_to_start("model=" + folder / "bad.safetensors"), HasSubstr("bad.safet"));
  EXPECT_THAT(failure_to_start("devices=cuda:63"),
              testing::AllOf(HasSubstr("gst-resource-error"), HasSubstr("cuda:63")));
}

TEST_F(PropertiesTest, StartsOnceABadSettingIsMended) {
  Launch element("pulvinarsaliency devices=cpu");
  g_object_set(element.get(), "model", "caf\xE9.safetensors", nullptr);
  EXPECT_EQ(gst_element_set_state(element.get(), GST_STATE_PAUSED), GST_STATE_CHANGE_FAILURE);
  const std::string error = element.error();
  EXPECT_THAT(error, HasSubstr("caf"));
  EXPECT_TRUE(g_utf8_validate(error.c_str(), -1, nullptr));

  g_object_set(element.get(), "model", nullptr, nullptr);
  EXPECT_EQ(text_of(element, "model"), "gaze");
  EXPECT_EQ(gst_element_set_state(element.get(), GST_STATE_PAUSED), GST_STATE_CHANGE_SUCCESS);
}

TEST_F(PropertiesTest, StagesAreDrawnAndRecorded) {
  ElementHarness element("view=picture stages=\"edges ! features count=5\"");
  element.feed(0, 2);
  EXPECT_THAT(json_of(element.output().at(1)),
              testing::ContainsRegex(R"("stages":\{"edges":\{"pixels":[1-9].*"age":1)"));
  EXPECT_EQ(frame_drawn_with("view=picture", 0), frame_drawn_with("opacity=0", 0));
  EXPECT_NE(frame_drawn_with("view=picture stages=edges", 0), frame_drawn_with("view=picture", 0));
  EXPECT_THAT(failure_to_start("stages=\"edges device=cuda:7\" devices=cpu"),
              HasSubstr("cuda:7 is not among the devices"));
}

}  // namespace
}  // namespace pulvinar::gst
