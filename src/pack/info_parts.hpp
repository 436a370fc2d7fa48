#pragma once

#include "pkgbuild/pack/conda.hpp"

/// The parts of info/ that have a source file of their own.
namespace pkgbuild::pack {

/// paths.json, and for conda-build's dialect the three older lists: files, has_prefix and no_link.
void write_path_lists(const std::vector<payload::Entry>& entries, payload::Dialect dialect, const fs::path& info);

/// licenses/, and meta.yaml's readme and prelink messages. Throws InputError for one that is missing.
void copy_documents(const InfoRequest& request, const fs::path& info);

/// recipe/: the recipe's folder and the rendered files.
void copy_recipe(const InfoRequest& request, const fs::path& info);

}  // namespace pkgbuild::pack
