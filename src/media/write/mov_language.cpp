#include "media/write/mov_language.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "media/text.h"

namespace pulvinar::media {

std::string_view mov_language(std::string_view code) {
  constexpr std::string_view kUnchanged =
      "alb amh ara arm asm aym aze baq bel ben bul bur cat ces chi dan dut dzo eng epo est fin fra "
      "geo ger gre grn guj heb hin hun ice ind ita jav jpn kan kas kaz khm kir kor kur lao lat lav "
      "lit mac mal mar may mlg mlt mon nep nor ori orm pol por pus que ron run rus san slk slv snd "
      "som spa swa tam tat tel tgk tgl tha tib tir tuk tur uig ukr urd uzb vie wel yid";
  static const std::map<std::string_view, std::string_view> renamed{
      {"bod", "tib"}, {"cym", "wel"}, {"cze", "ces"}, {"deu", "ger"}, {"ell", "gre"},
      {"eus", "baq"}, {"fao", "fo "}, {"fre", "fra"}, {"gle", "iri"}, {"hrv", "hr "},
      {"hye", "arm"}, {"isl", "ice"}, {"kat", "geo"}, {"mkd", "mac"}, {"msa", "may"},
      {"mya", "bur"}, {"nld", "dut"}, {"nob", "nor"}, {"pan", "pa "}, {"rum", "ron"},
      {"slo", "slk"}, {"sqi", "alb"}, {"srp", "sr "}, {"swe", "sve"}, {"zho", "chi"}};
  // A QuickTime input has libav's names already.
  const auto names = std::views::values(renamed);
  if (is_among(code, kUnchanged) || std::ranges::count(names, code) > 0) return code;
  const auto found = renamed.find(code);
  return found != renamed.end() ? found->second : "";
}

}  // namespace pulvinar::media
