#pragma once

#include "note.hpp"

namespace pkgbuild::published {

struct File {
  /// As the plan names it, without credentials.
  std::string destination;
  channel::StoredFile stored;
};

/// The files of one build of a cell.
struct Build {
  Note note;
  /// The first is the cell's own; another cell may have uploaded an output that both make.
  std::vector<File> files;
  /// False if a file is missing, as after an upload that was killed.
  bool is_whole = false;

  [[nodiscard]] const spec::Record& record() const { return files.front().stored.record; }
  /// Names it where a run's id would stand.
  [[nodiscard]] std::string id() const;
  /// Whether installers prefer it to `other`, a file of the same cell.
  [[nodiscard]] bool outranks(const spec::Record& other) const;
};
Json to_json(const Build& build);
/// Nothing for null.
std::optional<Build> build_from_json(const Json& json);

/// What a cell makes tonight.
struct Wanted {
  struct CondaPackage {
    std::string name;
    std::string extension;
    /// These two are empty if only the build tells them. The variant is as `channel::declared_variant` gives it.
    std::string subdir;
    std::string variant;
  };

  /// Up to `planned`.
  Note note;
  std::vector<CondaPackage> conda_packages;
  std::size_t wheels = 0;
  /// Each night's build then has a version of its own, above the last one's.
  bool is_nightly = false;
};

/// The files that some destinations hold, indexed so that a cell's look does not grow with the other cells' files.
class Holdings {
 public:
  using Files = std::vector<const File*>;

  /// `file` must outlive this.
  void add(const File& file);

  /// Whole packages, by the cell that their note names.
  [[nodiscard]] Files of_cell(const std::string& id) const;
  /// Whole packages. An empty `variant` stands for any.
  [[nodiscard]] Files of_package(const std::string& name, const std::string& variant) const;
  [[nodiscard]] Files slices_of(const std::string& whole_file_name) const;

 private:
  using Index = std::multimap<std::string, const File*>;
  static Files find(const Index& index, const std::string& key);

  Index by_cell_;
  Index by_package_;
  Index by_whole_;
};

/// The cell's build that installers would take. Of releases, one with tonight's `planned` inputs goes before those of
/// higher versions.
std::optional<Build> last_build(const Holdings& holdings, const Wanted& wanted);

/// Makes `folder` a channel with the build's files, and downloads those that it lacks. Throws Failure if one is gone or
/// has other bytes.
void fetch(const Build& build, const fs::path& folder,
           const std::function<std::unique_ptr<channel::Destination>(const std::string&)>& open, Reporter& reporter);

}  // namespace pkgbuild::published
