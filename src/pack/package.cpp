#include "pkgbuild/archive/compress.hpp"
#include "pkgbuild/archive/tar_writer.hpp"
#include "pkgbuild/archive/zip_writer.hpp"
#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/pack/conda.hpp"

namespace pkgbuild::pack {
namespace {

using archive::Format;

constexpr int default_bzip2_level = 9;
/// With a wide window it comes within a few percent of level 19 on GPU libraries, in a twentieth of the time.
constexpr int default_zstd_level = 10;

struct Contents {
  fs::path root;
  Strings info;
  Strings payload;
};

Contents contents_of(const fs::path& root, const fs::path& package) {
  if (!fs::is_regular_file(root / "info/index.json")) {
    throw InputError(fmt::format("{} is no unpacked conda package: it has no info/index.json", root.string()));
  }
  const std::string itself = real_path(package).lexically_relative(fs::canonical(root));
  Contents contents{.root = root};
  for (std::string& path : list_files(root)) {
    if (path != itself) (path.starts_with("info/") ? contents.info : contents.payload).push_back(std::move(path));
  }
  return contents;
}

/// info/ comes first, so that an indexer can stop reading after it.
void write_tar_bz2(const Contents& contents, const File& file, const Options& options) {
  Strings paths = contents.info;
  append(paths, contents.payload);
  archive::compress_bzip2([&](const Sink& sink) { archive::write_tar(contents.root, paths, options.timestamp, sink); },
                          {.level = options.level.value_or(default_bzip2_level), .threads = options.threads},
                          [&](std::string_view bytes) { file.write(bytes); });
}

/// CEP 35. info/ comes last, so that one request for the end of the file gets it with the ZIP's directory.
void write_conda(const Contents& contents, std::string_view stem, const File& file, const Options& options) {
  archive::ZipWriter zip(file, {.timestamp = options.timestamp, .level = 0, .threads = 1});
  const archive::ZipMember metadata{.name = "metadata.json", .contents = R"({"conda_pkg_format_version": 2})"};
  zip.add({&metadata, 1});
  const archive::Compression compression{.level = options.level.value_or(default_zstd_level),
                                         .threads = options.threads};
  const auto add_half = [&](std::string_view half, const Strings& paths) {
    const std::uint64_t size = archive::tar_size_bound(contents.root, paths);
    const auto tar = [&](const Sink& sink) { archive::write_tar(contents.root, paths, options.timestamp, sink); };
    zip.add_stream(fmt::format("{}-{}.tar.zst", half, stem), size,
                   [&](const Sink& sink) { archive::compress_zstd(tar, size, compression, sink); });
  };
  add_half("pkg", contents.payload);
  add_half("info", contents.info);
  zip.finish();
}

}  // namespace

UnixTime timestamp_of(const Json& index) {
  // Old packages count seconds. No date of ours has that many digits in seconds.
  constexpr std::int64_t year_9999 = 253'402'300'799;
  const std::int64_t stamp = index["timestamp"].integer_or(0);
  return stamp > year_9999 ? stamp / 1000 : stamp;
}

void check_level(Format format, std::int64_t level) {
  const int lowest = format == Format::wheel ? 0 : 1;
  const int highest = format == Format::conda ? 22 : 9;
  if (level < lowest || level > highest) {
    throw InputError(fmt::format("{} has no compression level {}", archive::extension(format), level),
                     fmt::format("its levels are {} to {}", lowest, highest));
  }
}

void write_conda_package(const fs::path& root, const fs::path& file, const Options& options) {
  const auto format = archive::package_format(file);
  if (!format || format == Format::wheel) {
    throw InputError(fmt::format("the name {} ends in neither .tar.bz2 nor .conda", file.string()));
  }
  if (options.level) check_level(*format, *options.level);
  const Contents contents = contents_of(root, file);
  AtomicFile output(file);
  if (format == Format::tar_bz2) {
    write_tar_bz2(contents, output.file(), options);
  } else {
    write_conda(contents, file.stem().native(), output.file(), options);
  }
  output.commit();
}

}  // namespace pkgbuild::pack
