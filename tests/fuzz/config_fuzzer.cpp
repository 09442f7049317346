#include "fuzzer.h"
#include "options/config_file.h"
#include "options/path_file.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  namespace fuzz = pulvinar::fuzz;
  pulvinar::options::Settings settings;
  fuzz::accepts([&] { apply_config(fuzz::as_text(data, size), "fuzz.toml", settings); });
  fuzz::accepts([&] { pulvinar::options::parse_path(fuzz::as_text(data, size), "fuzz.toml"); });
  return 0;
}
