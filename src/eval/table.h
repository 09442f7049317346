#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pulvinar::eval {

struct Column {
  enum class Kind {
    text,
    whole_number,
    ratio,   ///< A number, or as in 25/1.
    sample,  ///< A number, or NaN where an eye tracker had none.
  };

  std::string_view name;
  Kind kind = Kind::text;
  double least = 0;
  double most = 0;
};

/// The cells of the wanted columns, in their order. Only a sample may be empty.
struct Row {
  int line = 0;
  std::vector<std::string> texts;
  std::vector<double> numbers;  ///< 0 in a column of text.
};

/// Reads a table as any spreadsheet saves it. The header is the first line that names every column.
/// Throws Error, with `file` and the line, for whatever is wrong or could be read in two ways.
std::vector<Row> read_table(std::string_view bytes, std::string_view file,
                            std::span<const Column> columns);

}  // namespace pulvinar::eval
