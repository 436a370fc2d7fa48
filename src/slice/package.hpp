#pragma once

#include "family.hpp"
#include "slice.hpp"

namespace pkgbuild::slice {

/// A copy of an unpacked package in which the device code has been cut.
struct CutTree {
  fs::path root;
  Family family;
  /// The compiled files that were written anew.
  Strings rewritten;
  /// The audit's, of the tree as it is now.
  Json report;
  spec::GpuSupport support;
};

/// These bring the metadata in step, and pack the tree under a name that follows from `whole`'s. The tree's files are
/// hard links, so each change replaces one.
fs::path write_conda_slice(const CutTree& tree, const fs::path& whole, const Options& options);
fs::path write_wheel_slice(const CutTree& tree, const fs::path& whole, const Options& options);

Json audit_tree(const fs::path& root, const Options& options);
/// Brings the audit's report and the SBOM in step, if `metadata`, the info or dist-info folder, has them.
void update_reports(const CutTree& tree, const fs::path& metadata);

}  // namespace pkgbuild::slice
