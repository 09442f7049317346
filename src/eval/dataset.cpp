#include "eval/dataset.h"

#include <fmt/core.h>

#include "core/error.h"
#include "eval/files.h"

namespace pulvinar::eval {

Dataset open_dataset(const std::filesystem::path& folder) {
  for (const auto& [mark, open] :
       {std::pair("clips.csv", &open_listed_clips), std::pair("fixations.csv", &open_stills),
        std::pair("annotation", &open_dhf1k)}) {
    const std::filesystem::path found = entry_of(folder, mark);
    if (std::error_code ignored; std::filesystem::exists(found, ignored))
      return open(folder, found);
  }
  throw Error(fmt::format(
      "there is no file {}; name the folder that holds clips.csv and fixations/, or fixations.csv "
      "and stimuli/, or DHF1K's annotation/ and video/",
      (folder / "clips.csv").string()));
}

}  // namespace pulvinar::eval
