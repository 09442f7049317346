#include "eval/table.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <tuple>

#include "core/error.h"
#include "core/text.h"
#include "eval/csv.h"
#include "eval/number.h"
#include "options/text_file.h"

namespace pulvinar::eval {
namespace {

using Kind = Column::Kind;

/// "Start (ms)" names start_ms.
bool names(std::string_view heading, const Column& column) {
  const auto letters = [](std::string_view text) {
    std::string result = lower_case(text);
    std::erase_if(result, [](char c) {
      return std::string_view(" _-()[]").find(c) != std::string_view::npos;
    });
    return result;
  };
  return letters(heading) == letters(column.name);
}

/// As NumPy, MATLAB, R, spreadsheets and EyeLink write a missing value.
bool is_gap(std::string_view text, const Column& column) {
  constexpr std::array kGaps{"", "nan", "-nan", "na", "n/a", "#n/a", "."};
  return column.kind == Kind::sample && std::ranges::count(kGaps, lower_case(text)) > 0;
}

std::optional<double> value_of(std::string_view text, const Column& column, DecimalMark mark) {
  if (column.kind == Kind::text || is_gap(text, column)) return 0;
  const std::size_t slash = column.kind == Kind::ratio ? text.find('/') : std::string_view::npos;
  std::optional<double> value = read_number(trimmed(text.substr(0, slash)), mark);
  if (value && slash != std::string_view::npos) {
    const std::optional<double> divisor = read_number(trimmed(text.substr(slash + 1)), mark);
    if (!divisor || *divisor == 0) return std::nullopt;
    *value /= *divisor;
  }
  if (!value || *value < column.least || *value > column.most) return std::nullopt;
  if (column.kind == Kind::whole_number && *value != std::floor(*value)) return std::nullopt;
  return value;
}

class TableReader {
 public:
  TableReader(std::string_view file, std::span<const Column> columns)
      : file_(file), columns_(columns) {}

  std::vector<Row> read(std::string_view text) {
    const Csv csv = split_from_header(text);
    if (csv.broken_line != 0) {
      refuse(csv.broken_line,
             "a quote is stray or not closed; quote the whole cell, and double "
             "each quote inside it");
    }
    const CsvRow& header = csv.rows.front();
    std::vector<std::size_t> places;
    for (const Column& column : columns_) places.push_back(place_of(column, header));
    for (const CsvRow& row : std::span(csv.rows).subspan(1)) {
      check_width(row, header);
      if (std::ranges::count(places, 0U) == 0) check_label(row);
      add(row, places);
    }
    convert(decimal_mark());
    return std::move(rows_);
  }

 private:
  struct Cell {
    std::size_t row = 0;
    std::size_t column = 0;

    bool operator<(Cell other) const {
      return std::tie(row, column) < std::tie(other.row, other.column);
    }
  };

  [[noreturn]] void refuse(int line, std::string_view cause) const {
    throw Error(fmt::format("{}, line {}: {}", file_, line, cause));
  }

  [[noreturn]] void refuse(Cell cell, std::string_view cause) const {
    const Row& row = rows_[cell.row];
    refuse(row.line, fmt::format("{} is '{}', {}", columns_[cell.column].name,
                                 printable(row.texts[cell.column].substr(0, 40)), cause));
  }

  [[nodiscard]] std::vector<std::string> missing_from(std::span<const std::string> cells) const {
    std::vector<std::string> missing;
    for (const Column& column : columns_) {
      const auto heads_it = [&](const std::string& cell) { return names(cell, column); };
      if (std::ranges::none_of(cells, heads_it)) missing.emplace_back(column.name);
    }
    return missing;
  }

  /// The header also tells the separator.
  Csv split_from_header(std::string_view text) {
    std::vector<std::string> fewest = missing_from({});
    int nearest = 0;
    for (int line = 1; !text.empty(); ++line) {
      const std::string_view rest = text;
      const std::string_view candidate = take_line(text);
      for (const char separator : {',', ';', '\t', '|'}) {
        const Csv csv = split_csv(candidate, separator);
        if (csv.rows.empty()) continue;
        std::vector<std::string> missing = missing_from(csv.rows[0].cells);
        if (missing.empty()) {
          separator_ = separator;
          return split_csv(rest, separator, line);
        }
        if (missing.size() >= fewest.size()) continue;
        fewest = std::move(missing);
        nearest = line;
      }
    }
    const std::string list = joined(fewest, ", ");
    if (nearest > 0)
      refuse(nearest, fmt::format("the header lacks {}; add or rename columns", list));
    throw Error(fmt::format("{}: no line names the columns {}; save it as CSV, with such a header",
                            file_, list));
  }

  [[nodiscard]] std::size_t place_of(const Column& column, const CsvRow& header) const {
    const auto heads_it = [&](const std::string& cell) { return names(cell, column); };
    if (std::ranges::count_if(header.cells, heads_it) > 1) {
      refuse(header.line, fmt::format("two columns are named {}; rename one", column.name));
    }
    return std::ranges::find_if(header.cells, heads_it) - header.cells.begin();
  }

  void check_width(const CsvRow& row, const CsvRow& header) const {
    const auto beyond =
        std::span(row.cells).subspan(std::min(row.cells.size(), header.cells.size()));
    if (std::ranges::all_of(beyond, &std::string::empty)) return;
    refuse(row.line, fmt::format("{} cells, but the header has {}; quote each cell that holds '{}'",
                                 row.cells.size(), header.cells.size(), separator_));
  }

  /// A spreadsheet's row of sums would pass for data if its label is in a column that is not read.
  void check_label(const CsvRow& row) const {
    const std::string label = lower_case(row.cells[0]);
    for (const char* summary : {"total", "grand total", "sum", "average", "mean"}) {
      if (label != summary) continue;
      refuse(row.line, fmt::format("the row '{}' sums up others; remove it", row.cells[0]));
    }
  }

  void add(const CsvRow& source, std::span<const std::size_t> places) {
    Row& row = rows_.emplace_back(Row{source.line, {}, {}});
    for (std::size_t i = 0; i < places.size(); ++i) {
      const bool is_there = places[i] < source.cells.size();
      row.texts.push_back(is_there ? source.cells[places[i]] : "");
      if (row.texts[i].empty() && columns_[i].kind != Kind::sample) {
        refuse(source.line,
               fmt::format("{} is missing; fill it in, or remove the row", columns_[i].name));
      }
    }
  }

  template <class Test>
  [[nodiscard]] std::optional<Cell> first_cell(Test test) const {
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      for (std::size_t column = 0; column < columns_.size(); ++column) {
        if (test(rows_[row].texts[column], columns_[column])) return Cell{row, column};
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<Cell> first_unreadable(DecimalMark mark) const {
    return first_cell(
        [&](std::string_view text, const Column& column) { return !value_of(text, column, mark); });
  }

  /// Picks the one decimal mark with which all of the table's cells parse.
  [[nodiscard]] DecimalMark decimal_mark() const {
    const std::optional<Cell> against_point = first_unreadable(DecimalMark::point);
    const std::optional<Cell> against_comma = first_unreadable(DecimalMark::comma);
    if (against_point && against_comma) refuse_number(std::max(*against_point, *against_comma));
    if (against_point) return DecimalMark::comma;
    if (against_comma) return DecimalMark::point;

    const auto doubtful = first_cell([&](std::string_view text, const Column& column) {
      // A spreadsheet that writes decimal commas does not separate its cells with commas.
      if (separator_ == ',' && text.find(',') == std::string_view::npos) return false;
      return value_of(text, column, DecimalMark::point) !=
             value_of(text, column, DecimalMark::comma);
    });
    if (doubtful) {
      refuse(*doubtful,
             "whose mark may set off decimals or thousands; save the numbers without "
             "thousands separators, and not with exactly three decimals");
    }
    return DecimalMark::point;
  }

  [[noreturn]] void refuse_number(Cell cell) const {
    const Column& column = columns_[cell.column];
    const std::string& text = rows_[cell.row].texts[cell.column];
    if (value_of(text, column, DecimalMark::point) || value_of(text, column, DecimalMark::comma)) {
      refuse(cell, "but earlier cells have the other decimal mark; use one throughout");
    }
    refuse(cell,
           fmt::format("but must be a {}number from {} to {}{}",
                       column.kind == Kind::whole_number ? "whole " : "", column.least, column.most,
                       column.kind == Kind::ratio ? ", such as 25 or 30000/1001" : ""));
  }

  void convert(DecimalMark mark) {
    for (Row& row : rows_) {
      for (std::size_t i = 0; i < columns_.size(); ++i) {
        const double value = value_of(row.texts[i], columns_[i], mark).value();
        row.numbers.push_back(is_gap(row.texts[i], columns_[i]) ? NAN : value);
      }
    }
  }

  std::string_view file_;
  std::span<const Column> columns_;
  char separator_ = ',';
  std::vector<Row> rows_;
};

}  // namespace

std::vector<Row> read_table(std::string_view bytes, std::string_view file,
                            std::span<const Column> columns) {
  const std::optional<std::string> text = options::to_utf8(bytes);
  if (!text || text->find('\0') != std::string::npos) {
    throw Error(fmt::format("{} is not text in UTF-8 or UTF-16; save it as CSV", file));
  }
  return TableReader(file, columns).read(*text);
}

}  // namespace pulvinar::eval
