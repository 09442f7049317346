#include "stream/sinks/metadata_writer.h"

#include "stream/sinks/record_table.h"

namespace pulvinar::stream {

MetadataWriter::MetadataWriter(const std::string& target, const SinkOptions& options)
    : sink_(target, options),
      prompt_(options.live || sink_.is_stream()),
      is_csv_(is_csv_name(target)) {}

void MetadataWriter::write(const Record& record) {
  const std::scoped_lock lock(mutex_);
  is_csv_ ? append_csv_rows(pending_, record) : append_json_line(pending_, record);
  flush_if_due();
}

void MetadataWriter::write_lines(std::string_view lines) {
  const std::scoped_lock lock(mutex_);
  if (lines.empty()) sink_.append({});
  pending_ += lines;
  flush_if_due();
}

void MetadataWriter::flush_if_due() {
  constexpr std::size_t kBlockBytes = 1U << 16U;
  if (prompt_ || pending_.size() >= kBlockBytes) flush();
}

void MetadataWriter::finish() {
  const std::scoped_lock lock(mutex_);
  flush();
}

void MetadataWriter::commit() {
  const std::scoped_lock lock(mutex_);
  flush();
  sink_.commit();
}

void MetadataWriter::flush() {
  if (pending_.empty()) return;
  sink_.follow_rotation();
  if (is_csv_ && sink_.is_empty()) pending_.insert(0, kCsvHeader);
  sink_.append(pending_);
  pending_.clear();
}

}  // namespace pulvinar::stream
