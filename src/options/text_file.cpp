#include "options/text_file.h"

#include <iconv.h>
#include <istream>

#include <cstdint>

namespace pulvinar::options {
namespace {

/// Without a mark, UTF-16 shows by the zero half of its first character, which is ASCII in TOML.
const char* utf16_variant(std::string_view bytes) {
  if (bytes.size() < 2) return nullptr;
  if (bytes.starts_with("\xFF\xFE") || (bytes[0] != 0 && bytes[1] == 0)) return "UTF-16LE";
  if (bytes.starts_with("\xFE\xFF") || (bytes[0] == 0 && bytes[1] != 0)) return "UTF-16BE";
  return nullptr;
}

std::optional<std::string> convert(std::string source, const char* encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return std::nullopt;
  std::string text(2 * source.size(), '\0');
  char* from = source.data();
  char* to = text.data();
  std::size_t unread = source.size();
  std::size_t room = text.size();
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  if (unread > 0) return std::nullopt;
  text.resize(text.size() - room);
  return text;
}

std::string with_line_feeds(std::string_view text) {
  std::string result;
  char previous = 0;
  for (const char c : text) {
    if (c != '\n' || previous != '\r') result += c == '\r' ? '\n' : c;
    previous = c;
  }
  return result;
}

}  // namespace

std::string read_until_over(std::istream& source, std::size_t limit) {
  std::string bytes;
  for (std::string block(1U << 16U, '\0'); source && bytes.size() <= limit;) {
    bytes.append(block, 0, source.read(block.data(), std::ssize(block)).gcount());
  }
  return bytes;
}

std::optional<std::string> to_utf8(std::string_view bytes) {
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  std::optional<std::string> text(bytes);
  if (const char* encoding = utf16_variant(bytes)) text = convert(*text, encoding);
  if (!text) return std::nullopt;
  return with_line_feeds(
      std::string_view(*text).substr(text->starts_with(kMark) ? kMark.size() : 0));
}

}  // namespace pulvinar::options
