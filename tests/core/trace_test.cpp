#include "core/trace.h"

#include <gmock/gmock.h>

#include <string>

namespace pulvinar::trace {
namespace {

using testing::HasSubstr;

std::string json_of(const Timeline& timeline) {
  std::string json;
  timeline.write_json([&](std::string_view piece) { json += piece; });
  return json;
}

TEST(Timeline, KeepsOnlyTheLatestSpans) {
  Timeline timeline(2);
  const auto track = std::make_shared<Track>(Track{"cpu", "static"});
  for (const int frames : {7, 8, 9}) timeline.add({track, Clock::now(), 0.002, frames});
  const std::string json = json_of(timeline);
  EXPECT_THAT(json, testing::Not(HasSubstr(R"("frames":7)")));
  EXPECT_THAT(json, HasSubstr(R"("dur":2000.000,"args":{"frames":8}},)"));
  EXPECT_THAT(json, testing::EndsWith("\"frames\":9}}\n]}\n"));
}

TEST(Timeline, NamesStayText) {
  Timeline timeline;
  timeline.add({std::make_shared<Track>(Track{"a\"b\\c\n", "static"}), Clock::now(), 0, 1});
  EXPECT_THAT(json_of(timeline), HasSubstr(R"("name":"a\"b\\c\n")"));
}

}  // namespace
}  // namespace pulvinar::trace
