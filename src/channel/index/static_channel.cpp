#include "static_channel.hpp"

#include "../selection.hpp"
#include "converge.hpp"
#include "offers.hpp"
#include "pkgbuild/base/escape.hpp"
#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/base/machine.hpp"

namespace pkgbuild::channel {
namespace {

const std::string labels_folder = "label/";

std::string folder_of(const std::string& label) {
  return label == main_label ? "" : labels_folder + label + "/";
}

std::string key_of(const spec::Record& record, const std::string& label) {
  return folder_of(label) + path_in_channel(record);
}

Strings folders_in(const Objects& objects) {
  Strings names;
  for (const auto& [name, object] : objects) {
    if (name.ends_with('/') && !name.starts_with('.')) names.push_back(name.substr(0, name.size() - 1));
  }
  return names;
}

Strings subdirs_in(const Objects& objects) {
  Strings names = folders_in(objects);
  std::erase_if(names, [](const std::string& name) { return name != wheel_subdir && !is_subdir(name); });
  return names;
}

}  // namespace

void update_index(Section& section, const std::string& folder, IndexSummary& summary, Reporter& reporter) {
  const Section::Contents contents = section.update();
  summary.listed[folder] = contents.entries.size();
  for (const auto& [key, problem] : contents.left_out) {
    reporter.warning({.file = key}, "left out of the index: " + problem);
    summary.left_out[key] = problem;
  }
}

StaticChannel::StaticChannel(std::string name, std::unique_ptr<Store> store, Reporter& reporter)
    : name_(std::move(name)), store_(std::move(store)), reporter_(reporter) {}

std::string StaticChannel::channel_url(const std::string& label) {
  return store_->url() + (label == main_label ? "" : "/" + labels_folder + url_encode(label, "/"));
}

Section& StaticChannel::section(const std::string& label, const std::string& subdir) {
  const std::string folder = folder_of(label) + subdir + "/";
  return sections_.try_emplace(folder, *store_, folder, subdir).first->second;
}

/// A label may hold slashes, so a folder can be a label, hold others, or both.
void StaticChannel::find_labels(const std::string& label, Strings& found) {
  const Objects objects = store_->list(labels_folder + label + "/", Store::Depth::one_level);
  const Strings subdirs = subdirs_in(objects);
  const Strings folders = folders_in(objects);
  if (label != main_label && (folders.empty() || !subdirs.empty())) found.push_back(label);
  for (const std::string& folder : folders) {
    if (!contains(subdirs, folder)) find_labels(label + "/" + folder, found);
  }
}

Strings StaticChannel::stored_labels() {
  Strings labels{std::string(main_label)};
  for (const auto& name : folders_in(store_->list(labels_folder, Store::Depth::one_level))) find_labels(name, labels);
  return labels;
}

Strings StaticChannel::stored_subdirs(const std::string& label) {
  return subdirs_in(store_->list(folder_of(label), Store::Depth::one_level));
}

Listing StaticChannel::list(const Strings& names) {
  Listing listing;
  for (const std::string& label : stored_labels()) {
    for (const std::string& subdir : stored_subdirs(label)) {
      const Section::Contents contents = section(label, subdir).scan();
      for (const auto& [key, problem] : contents.left_out) listing.problems.push_back(key + ": " + problem);
      std::vector<const IndexEntries::value_type*> entries;
      for (const auto& entry : contents.entries) entries.push_back(&entry);
      const std::size_t first = listing.files.size();
      listing.files.resize(first + entries.size());
      parallel_for(entries.size(), [&](std::size_t index) {
        const auto& [name, entry] = *entries[index];
        const Object& object = contents.objects.at(name);
        StoredFile& file = listing.files[first + index] = stored_file_of(entry, subdir, name);
        file.labels = {label};
        file.is_withdrawn |= object.is_withdrawn;
        file.unit = object.unit;
      });
    }
  }
  std::erase_if(listing.files, [&](const StoredFile& file) { return !has_name(file.record, names); });
  return listing;
}

void StaticChannel::check(const Package& package, const Strings& labels) const {
  for (const std::string& label : labels) store_->check(key_of(package.record, label), package);
}

void StaticChannel::download(const StoredFile& file, const fs::path& path) {
  const TemporaryFolder scratch(path.parent_path());
  const std::string key = key_of(file.record, file.labels.front());
  const auto source = store_->fetch(key, scratch.path());
  if (!source) throw Failure(fmt::format("{} is no longer in {}", key, name_));
  if (is_inside(*source, scratch.path())) {
    fs::rename(*source, path);
  } else {
    fs::copy_file(*source, path, fs::copy_options::overwrite_existing);
  }
}

std::vector<StoredFile> StaticChannel::find(const Package& package, const Strings& labels) {
  std::vector<StoredFile> copies;
  for (const std::string& label : labels) {
    if (const auto found = store_->identify(key_of(package.record, label))) {
      copies.push_back({.record = with_checksums(package.record, *found), .labels = {label}});
    }
  }
  return copies;
}

void StaticChannel::put(const Package& package, const std::string& label, bool overwrite,
                        const net::Progress& progress) {
  IndexEntry entry = entry_of(package);
  entry.stamp = store_->put_package(key_of(package.record, label), package, overwrite, progress);
  const std::scoped_lock lock(mutex_);
  section(label, package.record.subdir).remember(package.record.file_name, std::move(entry));
}

void StaticChannel::create(const Package& package, const Strings& labels, const net::Progress& progress) {
  for (const std::string& label : labels) put(package, label, false, progress);
}

void StaticChannel::replace(const Package& package, const StoredFile& old, const net::Progress& progress) {
  for (const std::string& label : old.labels) put(package, label, true, progress);
}

void StaticChannel::add_label(const StoredFile& file, const std::string& label) {
  const TemporaryFolder scratch;
  const std::string key = key_of(file.record, file.labels.front());
  const auto source = store_->fetch(key, scratch.path());
  if (!source) throw Failure(fmt::format("{} is no longer in {}", key, name_));
  Package package = read_package(*source);
  if (!same_bytes(package.record, file.record)) throw Failure(fmt::format("{} was replaced meanwhile", key));
  package.record.subdir = file.record.subdir;
  package.record.file_name = file.record.file_name;
  put(package, label, false, {});
}

void StaticChannel::announce(const std::vector<StoredFile>& files) {
  const std::scoped_lock lock(mutex_);
  std::map<std::string, Strings> subdirs_by_label;
  for (const StoredFile& file : files) {
    for (const std::string& label : file.labels) {
      section(label, file.record.subdir).keep({file.record.file_name});
      Strings& subdirs = subdirs_by_label[label];
      if (!contains(subdirs, file.record.subdir)) subdirs.push_back(file.record.subdir);
    }
  }
  for (const auto& [label, subdirs] : subdirs_by_label) index_label(label, subdirs);
  if (!files.empty() && !subdirs_by_label.contains(std::string(main_label))) write_front_page(std::string(main_label));
}

void StaticChannel::remove(const std::vector<StoredFile>& files, const Strings& labels) {
  std::map<std::pair<std::string, std::string>, Strings> names;
  for (const StoredFile& file : files) {
    const std::string& label = file.labels.front();
    if (contains(labels, label)) names[{label, file.record.subdir}].push_back(file.record.file_name);
  }
  std::set<std::string> changed;
  for (const auto& [place, doomed] : names) {
    section(place.first, place.second).remove(doomed);
    changed.insert(place.first);
  }
  for (const std::string& label : changed) write_front_page(label);
}

IndexSummary StaticChannel::index_label(const std::string& label, Strings subdirs) {
  // conda takes a channel without this for a wrong address.
  if (!contains(subdirs, "noarch")) subdirs.insert(subdirs.begin(), "noarch");
  IndexSummary summary;
  for (const std::string& subdir : subdirs) {
    update_index(section(label, subdir), folder_of(label) + subdir, summary, reporter_);
  }
  write_front_page(label);
  return summary;
}

IndexSummary StaticChannel::index_all() {
  IndexSummary all;
  for (const std::string& label : stored_labels()) {
    IndexSummary summary = index_label(label, stored_subdirs(label));
    all.listed.merge(summary.listed);
    all.left_out.merge(summary.left_out);
  }
  return all;
}

void StaticChannel::write_front_page(const std::string& label) {
  const std::string folder = folder_of(label);
  converge(*store_, folder, Store::Depth::one_level, [&](const Objects& objects) -> Derived {
    if (objects.contains("index.html") && !is_own_page(store_->read(folder + "index.html").value_or(""))) return {};
    std::vector<Link> links;
    Json::Array offers;
    for (const std::string& subdir : subdirs_in(objects)) {
      links.push_back({.text = subdir, .target = subdir + "/index.html"});
      const auto text = store_->read(fmt::format("{}{}/{}", folder, subdir, offers_file));
      std::ranges::move(read_offers(text.value_or("")), std::back_inserter(offers));
    }
    for (const std::string& other : objects.contains(labels_folder) ? stored_labels() : Strings()) {
      if (other != label) links.push_back({.text = labels_folder + other, .target = folder_of(other) + "index.html"});
    }
    return {.pages = {{"index.html", front_page("Label " + label, links, offers)}}};
  });
}

}  // namespace pkgbuild::channel
