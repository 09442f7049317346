#include "options/stage_spec.h"

#include <gmock/gmock.h>

#include "core/error.h"

namespace pulvinar::options {
namespace {

using testing::HasSubstr;

std::string respelled(std::string_view text) {
  try {
    const std::vector<StageSpec> stages = parse_stages(text);
    EXPECT_EQ(parse_stages(to_text(stages)), stages);
    return to_text(stages);
  } catch (const UsageError& error) {
    return error.what();
  }
}

TEST(StageSpecs, AreReadAndWrittenAlike) {
  EXPECT_EQ(respelled(" \n"), "");
  EXPECT_EQ(
      respelled("Filter chain='blur | 1 - v'!edges  sharp device=cuda:1\n! edges ! lines name=a-b "
                "device=auto"),
      R"(filter chain="blur | 1 - v" ! edges sharp=true device=cuda:1 ! edges name=edges2 ! lines name=a-b)");
}

TEST(StageSpecs, NameTheirFaults) {
  EXPECT_THAT(respelled("edge"), HasSubstr("'edge' is no stage; use filter, edges"));
  EXPECT_THAT(respelled("edges lines"), HasSubstr("! between stages"));
  EXPECT_THAT(respelled("edges low"), HasSubstr("write NAME=VALUE"));
  EXPECT_THAT(respelled("edges !"), HasSubstr("has no stage beside it"));
  EXPECT_THAT(respelled("edges lo=1"),
              HasSubstr("edges: lo is not an option of edges; it has low"));
  EXPECT_THAT(respelled("edges low=200"), HasSubstr("edges: low: 200 is above high"));
  EXPECT_THAT(respelled("lines method=x"), HasSubstr("'x' is not a choice; use hough or radon"));
  EXPECT_THAT(respelled("filter chain='v +'"),
              HasSubstr("filter: chain: at character 4: expected"));
  EXPECT_THAT(respelled("filter chain='v"), HasSubstr("quote at character 14 is not closed"));
  EXPECT_THAT(respelled(R"(edges name='a"b')"), HasSubstr("letters, digits"));
  EXPECT_THAT(respelled("edges ! lines name=edges"), HasSubstr("two stages are named 'edges'"));
  EXPECT_THAT(respelled("edges device=cpu,cpu"), HasSubstr("name one device"));
}

}  // namespace
}  // namespace pulvinar::options
