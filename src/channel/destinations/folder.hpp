#pragma once

#include "../index/store.hpp"

namespace pkgbuild::channel {

/// The folder need not exist until something is written.
std::unique_ptr<Store> folder_store(const fs::path& root);

}  // namespace pkgbuild::channel
