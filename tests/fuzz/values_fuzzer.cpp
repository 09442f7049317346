#include "fuzzer.h"
#include "options/option.h"

/// The first byte picks a command and one of its options, and the rest is its value.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  namespace fuzz = pulvinar::fuzz;
  namespace options = pulvinar::options;
  if (size == 0) return 0;
  const auto product = static_cast<options::Product>(data[0] / 64 % 3);
  const std::vector<const options::Option*> known = options::options_for(product);
  const options::Option& option = *known[data[0] % 64 % known.size()];
  options::Settings first;
  if (!fuzz::accepts([&] { option.set(first, fuzz::as_text(data + 1, size - 1)); })) return 0;
  options::Settings second;
  if (const std::string text = option.get(first); !text.empty()) option.set(second, text);
  fuzz::require(first == second, "a value reads back as it is shown");
  return 0;
}
