#include "core/redact.h"
#include "core/text.h"
#include "fuzzer.h"
#include "media/locator.h"
#include "stream/jobs/names.h"

/// All that reads the name of an input or an output. Nothing is opened.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  namespace fuzz = pulvinar::fuzz;
  namespace media = pulvinar::media;
  const std::string_view text = fuzz::as_text(data, size);

  const std::string name = pulvinar::stream::name_of(media::locate_input(text));
  fuzz::require(!name.empty() && name != ".." && name.find('/') == std::string::npos,
                "a name stays in its folder");
  fuzz::accepts([&] { pulvinar::stream::fill_template(text, name, 0); });
  media::sequence_file(text, 1);

  const std::string shown = pulvinar::printable(pulvinar::redact(text));
  fuzz::require(pulvinar::utf8_prefix(shown) == shown.size(), "a message is UTF-8");
  fuzz::require(shown.find_first_of("\n\r\x1b") == std::string::npos, "a message is one line");
  return 0;
}
