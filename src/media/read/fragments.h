#pragma once

#include <cstdint>
#include <istream>
#include <map>
#include <string>

namespace pulvinar::media {

/// Damage in a fragmented MP4. libav reads from box to box, and treats a broken box as the end.
struct FragmentDamage {
  int places = 0;

  /// By offset: headers of padding boxes, to be read in place of the file's bytes there. Each leads
  /// over a damaged stretch to the next fragment.
  std::map<std::int64_t, std::string> patches;
};

/// Finds nothing in any other kind of file, or in one that is merely truncated.
FragmentDamage find_fragment_damage(std::istream& file);

}  // namespace pulvinar::media
