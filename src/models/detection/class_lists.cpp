#include "models/detection/class_lists.h"

#include <nlohmann/json.hpp>

#include "core/log.h"
#include "core/parse.h"
#include "core/text.h"

namespace pulvinar::models {

std::vector<std::string> numbered_classes(int count) {
  std::vector<std::string> names(count);
  for (int label = 0; label < count; ++label) names[label] = std::to_string(label);
  return names;
}

std::vector<std::string> usual_class_names(int count) {
  // By COCO's ids, some of which are not in use.
  constexpr std::string_view kCoco =
      ",person,bicycle,car,motorcycle,airplane,bus,train,truck,boat,traffic light,fire hydrant,,"
      "stop sign,parking meter,bench,bird,cat,dog,horse,sheep,cow,elephant,bear,zebra,giraffe,,"
      "backpack,umbrella,,,handbag,tie,suitcase,frisbee,skis,snowboard,sports ball,kite,"
      "baseball bat,baseball glove,skateboard,surfboard,tennis racket,bottle,,wine glass,cup,fork,"
      "knife,spoon,bowl,banana,apple,sandwich,orange,broccoli,carrot,hot "
      "dog,pizza,donut,cake,chair,"
      "couch,potted plant,bed,,dining table,,,toilet,,tv,laptop,mouse,remote,keyboard,cell phone,"
      "microwave,oven,toaster,sink,refrigerator,,book,clock,vase,scissors,teddy bear,hair drier,"
      "toothbrush";
  std::vector<std::string> names;
  for (const std::string_view name : split(kCoco, ',')) names.emplace_back(name);
  if (count != std::ssize(names)) std::erase(names, "");
  return count == std::ssize(names) ? names : numbered_classes(count);
}

std::vector<std::string> parse_class_names(std::string_view text) {
  constexpr NumberRange kLabels{0, 100'000};
  const auto json = nlohmann::json::parse(text, nullptr, false);
  const std::string unescaped = json.is_structured() ? json.dump() : std::string(trimmed(text));
  text = unescaped;
  const bool is_list = text.starts_with('[');
  std::vector<std::string> names;
  for (char opening = is_list ? '[' : '{'; text.starts_with(opening); opening = ',') {
    const std::size_t colon = is_list ? 0 : text.find(':');
    std::string key(is_list ? "" : text.substr(1, colon - 1));
    std::erase_if(key, [](char each) { return each == '"' || each == '\''; });
    const auto label = is_list ? static_cast<int>(names.size()) : number_within<int>(key, kLabels);
    const std::size_t quote = text.find_first_of("'\"", colon);
    if (!label || quote == text.npos) return {};
    std::string name;
    std::size_t at = quote + 1;
    for (; at < text.size() && text[at] != text[quote]; ++at) {
      if (text[at] == '\\' && at + 1 < text.size()) ++at;
      name += text[at];
    }
    names.resize(std::max<std::size_t>(names.size(), *label + 1));
    names[*label] = printable(name);
    text = trimmed(text.substr(std::min(at + 1, text.size())));
  }
  return text == (is_list ? "]" : "}") ? names : std::vector<std::string>();
}

std::vector<std::string> stated_class_names(const onnx::Session& session) {
  const std::string text = session.metadata("names");
  std::vector<std::string> names = parse_class_names(text);
  if (names.empty() && !text.empty()) {
    log::warning("a network's class names cannot be read; list them in a TOML file");
  }
  return names;
}

}  // namespace pulvinar::models
