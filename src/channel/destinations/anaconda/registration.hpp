#pragma once

#include "pkgbuild/channel/destination.hpp"

namespace pkgbuild::channel::anaconda {

/// All that anaconda.org is told of a file: the bodies of the requests that make its package, its release and itself.
struct Registration {
  /// With the server's spelling of the name and version, and both checksums.
  StoredFile file;
  Json package;
  Json release;
  /// Without the labels and the checksum, which come from `file`.
  Json stage;
};

/// Where the server keeps `package`. It has no labels.
StoredFile place_of(const Package& package);

/// What anaconda-client would send for a file on this machine.
Registration describe_package(const Package& package, const Strings& labels, bool is_private);

/// What would bring a file back as it is, from the server's records of it, its package and its release.
Registration describe_stored(const StoredFile& file, const Json& record, const Json& package, const Json& release);

/// One of the server's file records. Nothing for a file that is neither a conda package nor a wheel.
/// Throws InputError if it is malformed.
std::optional<StoredFile> read_file_record(const std::string& name, const Json& record);

}  // namespace pkgbuild::channel::anaconda
