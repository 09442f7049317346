#include <gmock/gmock.h>

#include "core/error.h"
#include "stream/sinks/event_record.h"
#include "stream/sinks/mqtt_address.h"
#include "support/scratch_folder.h"
#include "support/source_tree.h"

namespace pulvinar::stream {
namespace {

using models::Event;

TEST(EventRecord, IsThatOfTheFirstFormat) {
  const std::chrono::system_clock::time_point utc(std::chrono::milliseconds(1'769'847'302'100));
  std::string lines;
  for (const Event& event : {Event{Event::Kind::start, 3, {6.1, utc}, "porch", {"person"}},
                             Event{Event::Kind::end, 1, {8.5}, "", {}, 2.25},
                             Event{Event::Kind::cross, 4, {9}, "gate", {}, 0, 7, true, 2, 1}}) {
    lines += event_json(event, 0, "\"door\"") + '\n';
  }
  EXPECT_EQ(lines, test::read_file(test::source_path("tests/fixtures/events_v1.jsonl")));
}

TEST(MqttAddress, TakesAPasswordAsItIsPasted) {
  const MqttAddress address = parse_mqtt_address("mqtts://me:p@s/s#:@[::1]:99/site/door");
  EXPECT_EQ(address.user, "me");
  EXPECT_EQ(address.password, "p@s/s#:");
  EXPECT_EQ(address.host, "::1");
  EXPECT_EQ(address.port, 99);
  EXPECT_EQ(address.topic, "site/door");
  EXPECT_EQ(parse_mqtt_address("mqtt://h/t").port, 1883);
  EXPECT_EQ(parse_mqtt_address("mqtts://h/t").port, 8883);
}

TEST(MqttAddress, ANameStaysInItsLevelOfTheTopic) {
  const MqttAddress address = parse_mqtt_address("mqtt://h/site/{name}/events");
  EXPECT_EQ(address.topic_for("$a/+#{name}%"), "site/%24a%2F%2B%23{name}%25/events");
  EXPECT_EQ(address.status_topic(), "site/pulvinar/events/status");
}

TEST(MqttAddress, AMistakeShowsNoSecret) {
  for (const char* rest : {"h", "h/", "/t", "h:0/t", "h:x/t", "h/a/#", "h/+", "h/{nmae}"}) {
    const auto parse = [&] { parse_mqtt_address(std::string("mqtt://me:S3CRET@") + rest); };
    EXPECT_THAT(parse, testing::ThrowsMessage<UsageError>(testing::HasSubstr("me:***@"))) << rest;
  }
}

}  // namespace
}  // namespace pulvinar::stream
