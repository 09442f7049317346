#pragma once

#include <string>
#include <string_view>

#include "stream/sinks/record.h"

/// Records as CSV.
namespace pulvinar::stream {

bool is_csv_name(std::string_view target);

inline constexpr std::string_view kCsvHeader =
    "schema,stream,frame,time,width,height,cut,peak_x,peak_y,crop_x,crop_y,crop_width,crop_height,"
    "layout,second_x,second_y,second_width,second_height,"
    "kind,id,x,y,box_width,box_height,score,label,confidence,recognized,recognized_confidence,"
    "name,utc,stages\n";

/// Appends a row for each region and each object, or one row if there are none.
void append_csv_rows(std::string& text, const Record& record);

}  // namespace pulvinar::stream
