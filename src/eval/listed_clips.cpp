// The layout of clips.csv, the videos that it lists, and fixations/CLIP.csv.

#include <fmt/core.h>

#include <array>
#include <map>
#include <utility>

#include "core/error.h"
#include "core/text.h"
#include "eval/dataset.h"
#include "eval/files.h"
#include "eval/table.h"

namespace pulvinar::eval {
namespace {

namespace fs = std::filesystem;

Recording read_recording(const fs::path& folder, const Clip& clip) {
  // A spreadsheet turns the name 011 into 11.
  const std::string stem = fs::path(clip.file).stem();
  const bool lost_zeros = stem.starts_with('0') && stem != clip.name && stem.ends_with(clip.name);
  const fs::path path =
      find_file(folder, fmt::format("fixations/{}.csv", clip.name),
                lost_zeros ? "the clip's name in clips.csv may have lost its leading zeros"
                           : "add it, or take the clip out of clips.csv");
  return {clip, parse_fixations(contents_of(path), path.string())};
}

}  // namespace

std::vector<Clip> parse_clips(std::string_view bytes, std::string_view file) {
  using enum Column::Kind;
  static constexpr std::array kClipColumns{Column{"clip"},
                                           Column{"file"},
                                           Column{"width", whole_number, 2, kMostPixels},
                                           Column{"height", whole_number, 2, kMostPixels},
                                           Column{"fps", ratio, 0.1, 1000},
                                           Column{"frames", whole_number, 1, 1e8}};
  std::vector<Clip> clips;
  std::map<std::string, int> lines;
  for (const auto& [line, texts, numbers] : read_table(bytes, file, kClipColumns)) {
    if (const auto [first, is_new] = lines.emplace(texts[0], line); !is_new) {
      throw Error(fmt::format("{}, line {}: the clip '{}' is on line {} too; list it once", file,
                              line, printable(texts[0]), first->second));
    }
    clips.push_back({.name = texts[0],
                     .file = texts[1],
                     .size = {static_cast<int>(numbers[2]), static_cast<int>(numbers[3])},
                     .rate = numbers[4],
                     .frames = static_cast<int>(numbers[5])});
  }
  if (clips.empty()) throw Error(fmt::format("{} lists no clip; add a row for each", file));
  return clips;
}

Fixations parse_fixations(std::string_view bytes, std::string_view file) {
  using enum Column::Kind;
  constexpr double kMostMilliseconds = 1e9;
  static constexpr std::array kFixationColumns{
      Column{"start_ms", sample, -kMostMilliseconds, kMostMilliseconds},
      Column{"duration_ms", sample, 0, kMostMilliseconds},
      Column{"x", sample, -kMostPixels, kMostPixels},
      Column{"y", sample, -kMostPixels, kMostPixels}};
  Fixations fixations;
  for (const Row& row : read_table(bytes, file, kFixationColumns)) {
    fixations.add({row.numbers[0], row.numbers[1], row.numbers[2], row.numbers[3]});
  }
  return fixations;
}

Dataset open_listed_clips(const fs::path& folder, const fs::path& table) {
  Dataset dataset{.authority = "clips.csv"};
  for (const Clip& clip : parse_clips(contents_of(table), table.string())) {
    dataset.entries.push_back(
        {clip.name, [=] { return read_recording(folder, clip); },
         [=] { return find_file(folder, clip.file, "add it, or correct clips.csv"); }});
  }
  return dataset;
}

}  // namespace pulvinar::eval
