#include "pkgbuild/archive/zip_writer.hpp"

#include "zip_batch.hpp"
#include "zip_headers.hpp"

namespace pkgbuild::archive {
namespace {

/// Compression can make a member grow, by an eighth at the very worst.
bool may_need_zip64(std::uint64_t size) {
  return size + (size / 7) >= zip64_threshold;
}

}  // namespace

ZipWriter::ZipWriter(const File& file, const ZipOptions& options) : file_(&file), options_(options) {}

std::vector<ZipDigest> ZipWriter::add(std::span<const ZipMember> members) {
  const bool deflated = options_.level != 0;
  std::vector<ZipDigest> digests;
  ChunkReader reader(members);
  while (digests.size() < members.size()) {
    std::vector<Chunk> batch = reader.next_batch();
    process_batch(batch, options_);
    for (const Chunk& chunk : batch) {
      OpenMember& member = *chunk.member;
      if (chunk.first) {
        begin({.name = member.name,
               .deflated = deflated,
               .executable = member.executable,
               .large = may_need_zip64(member.size)});
      }
      write(deflated ? chunk.deflated : chunk.bytes());
      if (chunk.last) {
        end(member.crc, member.size);
        digests.push_back({.sha256 = member.sha256.hex(), .size = member.size});
      }
    }
  }
  return digests;
}

void ZipWriter::add_stream(const std::string& name, std::uint64_t size_bound,
                           const std::function<void(const Sink&)>& produce) {
  begin({.name = name, .large = may_need_zip64(size_bound)});
  std::uint32_t crc = 0;
  std::uint64_t size = 0;
  produce([&](std::string_view bytes) {
    crc = add_to_crc(crc, bytes);
    size += bytes.size();
    write(bytes);
  });
  end(crc, size);
}

void ZipWriter::finish() {
  const std::uint64_t start = position_;
  for (const Record& record : records_) write(central_header(record, options_.timestamp));
  write(end_of_directory(records_.size(), start, position_ - start));
}

void ZipWriter::begin(Record record) {
  if (record.name.size() > 0xFFFF) throw InputError("a ZIP member's name cannot be longer than 65535 bytes");
  if (!names_.insert(record.name).second) {
    throw InputError(fmt::format("two members of one ZIP file are named {}", record.name));
  }
  record.offset = position_;
  position_ += local_header(record, options_.timestamp).size();
  records_.push_back(std::move(record));
}

void ZipWriter::write(std::string_view bytes) {
  file_->write_at(position_, bytes);
  position_ += bytes.size();
}

void ZipWriter::end(std::uint32_t crc, std::uint64_t size) {
  Record& record = records_.back();
  record.crc = crc;
  record.size = size;
  record.stored_size = position_ - record.offset - local_header(record, options_.timestamp).size();
  if (!record.large && record.stored_size >= zip64_threshold) {
    throw Failure(fmt::format("{} grew while it was being packed", record.name));
  }
  file_->write_at(record.offset, local_header(record, options_.timestamp));
}

}  // namespace pkgbuild::archive
