#include "compiled_file.hpp"

#include <fcntl.h>

#include "audit/slices/proof.hpp"
#include "base/pages.hpp"
#include "binary/mapped_code.hpp"
#include "binary/prune.hpp"
#include "pkgbuild/base/folders.hpp"

namespace pkgbuild::slice {
namespace {

std::vector<bool> images_to_keep(const binary::Container& container, audit::Picker& picker) {
  std::vector<bool> keep(container.images.size());
  for (const audit::Picker::Images& picks : picker.picks(container)) {
    for (const std::size_t image : picks) keep[image] = true;
  }
  // Once emptied, nothing would tell such a container from one whose kernels are missing. It is tiny.
  if (!container.has_kernels && !std::ranges::contains(keep, true)) keep.flip();
  return keep;
}

}  // namespace

CompiledFile::CompiledFile(const fs::path& file, std::string origin)
    : mapping_(file),
      origin_(std::move(origin)),
      mode_(fs::status(file).permissions()),
      containers_(binary::read_mapped_code(mapping_, origin_)) {
  release_pages(mapping_);
}

Strings CompiledFile::architectures() const {
  std::set<std::string> names;
  for (const binary::Container& container : containers_) {
    for (const binary::DeviceImage& image : container.images) {
      if (container.has_kernels) names.insert(image.architecture);
    }
  }
  return {names.begin(), names.end()};
}

void CompiledFile::cut(audit::Picker& picker, const fs::path& target, Reporter& reporter) {
  binary::PageWindow window(mapping_);
  const binary::Pruned pruned =
      binary::prune_device_code(mapping_.bytes(), origin_, containers_, [&](const binary::Container& container) {
        window.passed(container.bytes.size());
        return images_to_keep(container, picker);
      });

  fs::create_directories(target.parent_path());
  const TemporaryFolder scratch(target.parent_path());
  const fs::path draft = scratch / "slice";
  const File output = File::open(draft, O_WRONLY | O_CREAT | O_EXCL);
  pruned.bytes.write([&](std::string_view bytes) {
    for (std::size_t done = 0; done < bytes.size(); done += binary::PageWindow::size) {
      const std::string_view piece = bytes.substr(done, binary::PageWindow::size);
      output.write(piece);
      window.passed(piece.size());
    }
  });
  if (pruned.changed) audit::prove_slice(mapping_, MappedFile(draft), origin_, picker);
  release_pages(mapping_);
  fs::permissions(draft, mode_ & fs::perms::all);
  fs::rename(draft, target);

  for (const auto& [cause, count] : pruned.left_whole) {
    warn_once(cause, fmt::format("{} left whole, because {}", count_of(count, "container"), cause), reporter);
  }
  if (const std::string& cause = pruned.still_padded; !cause.empty()) {
    warn_once(cause, "zeros take the place of the dropped code, because " + cause, reporter);
  }
}

void CompiledFile::warn_once(const std::string& cause, const std::string& message, Reporter& reporter) {
  if (reported_.insert(cause).second) reporter.warning({.file = origin_}, message);
}

}  // namespace pkgbuild::slice
