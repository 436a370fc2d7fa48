#include "linked_copy.hpp"

#include "base/hard_links.hpp"

namespace pkgbuild::env {
namespace {

/// As many as jobs are worked on at once by default.
constexpr int most_spares = 4;

/// A rename replaces only a folder that is empty, so no two jobs get the same one.
bool try_rename(const fs::path& from, const fs::path& to) {
  std::error_code taken;
  fs::rename(from, to, taken);
  return !taken;
}

}  // namespace

LinkedCopy::LinkedCopy(std::shared_ptr<cache::Entry> cached, fs::path folder)
    : cached_(std::move(cached)), folder_(std::move(folder)) {
  for (int number = 0; number < most_spares && !try_rename(spare(number), folder_);) ++number;
  mirror_with_hard_links(cached_->folder, folder_);
}

LinkedCopy::~LinkedCopy() {
  try {
    mirror_with_hard_links(cached_->folder, folder_);
  } catch (const std::exception&) {
    return;  // The folder goes with its job, and the next one makes its own.
  }
  for (int number = 0; number < most_spares && !try_rename(folder_, spare(number));) ++number;
}

fs::path LinkedCopy::spare(int number) const {
  return cached_->folder.parent_path() / fmt::format("spare-{}", number);
}

}  // namespace pkgbuild::env
