#include "stream/sinks/record_table.h"

#include <fmt/core.h>

#include "core/text.h"

namespace pulvinar::stream {
namespace {

/// A spreadsheet takes even a quoted cell for a formula, a number or a date, by how it starts. An
/// apostrophe before it prevents that.
std::string text_cell(std::string_view text) {
  if (text.empty()) return {};
  const bool looks_like_value =
      std::string_view("=+-@'. 0123456789").find(text[0]) != std::string_view::npos;
  std::string cell = looks_like_value ? "\"'" : "\"";
  for (const char c : printable(text)) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

std::string label_cells(const std::string& label, float confidence) {
  return label.empty() ? "," : fmt::format("{},{:.4f}", text_cell(label), confidence);
}

std::string crop_cells(const models::Crop& crop) {
  const auto& [corner, size] = crop;
  return fmt::format("{:.4f},{:.4f},{},{}", corner.x, corner.y, size.width, size.height);
}

std::string frame_cells(const Record& record) {
  std::string cells = fmt::format("{},{},{},{:.6f},{},{},", Record::kSchema, record.stream,
                                  record.frame, record.time, record.size.width, record.size.height);
  cells += record.saliency
               ? fmt::format("{:d},{:.2f},{:.2f},", record.cut, record.peak.x, record.peak.y)
               : ",,,";
  if (!record.framing) return cells + ",,,,,,,,";
  const auto& [crop, layout, second] = *record.framing;
  return cells + fmt::format("{},{},{}", crop_cells(crop), name_of(layout),
                             second ? crop_cells(*second) : ",,,");
}

}  // namespace

bool is_csv_name(std::string_view target) {
  return lower_case(target).ends_with(".csv");
}

void append_csv_rows(std::string& text, const Record& record) {
  const std::string before = frame_cells(record);
  const std::string after =
      fmt::format("{},{},{}", record.live ? text_cell(record.live->name) : "",
                  record.live ? utc_text(record.live->utc) : "", text_cell(record.stages));
  const std::size_t start = text.size();
  const auto add = [&](std::string_view kind, const models::Region& thing,
                       const std::string& rest) {
    const Rect& box = thing.box;
    text += fmt::format("{},{},{},{},{},{},{},{},{}\n", before, kind, thing.id, box.x, box.y,
                        box.width, box.height, rest, after);
  };
  for (const models::Region& region : record.regions) {
    add("region", region,
        fmt::format("{:.4f},{},,", region.score, label_cells(region.label, region.confidence)));
  }
  for (const models::Region& object : record.objects.value_or(std::vector<models::Region>())) {
    add("object", object,
        fmt::format(",{},{}", label_cells(object.detected_as, object.score),
                    label_cells(object.label, object.confidence)));
  }
  if (text.size() == start) text += fmt::format("{},,,,,,,,,,,,{}\n", before, after);
}

}  // namespace pulvinar::stream
