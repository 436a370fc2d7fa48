#pragma once

#include "pkgbuild/base/json.hpp"

namespace pkgbuild::spec {

struct RunExports {
  Strings weak;
  Strings strong;
  Strings noarch;
  Strings weak_constrains;
  Strings strong_constrains;

  bool operator==(const RunExports&) const = default;
};
/// The form of info/run_exports.json, without empty lists.
Json to_json(const RunExports& exports);
RunExports run_exports_from_json(const Json& json);

/// One conda package, as a channel lists it.
struct Record {
  std::string name;
  std::string version;
  std::string build;
  std::int64_t build_number = 0;
  std::string subdir;
  /// "python", "generic" or empty.
  std::string noarch;
  Strings depends;
  Strings constrains;
  std::string track_features;
  /// Set by a Python whose site-packages is not in the usual place (CEP 17).
  std::string site_packages;
  /// Milliseconds.
  std::int64_t timestamp = 0;

  std::string file_name;
  /// Never holds credentials.
  std::string url;
  std::string sha256;
  std::string md5;
  std::uint64_t size = 0;

  /// "name-version-build".
  [[nodiscard]] std::string stem() const;
};
/// The keys of index.json and repodata.json, plus `fn` and `url`.
Json to_json(const Record& record);
Record record_from_json(const Json& json);

/// The package name in a match spec such as "conda-forge::numpy >=1.26".
std::string name_of(std::string_view match_spec);
/// Throws InputError at `where` if the text is no match spec.
void check_match_spec(std::string_view match_spec, const Location& where);
bool matches(std::string_view match_spec, const Record& record);

/// This machine's conda platform, such as "linux-64".
std::string_view native_subdir();

}  // namespace pkgbuild::spec
