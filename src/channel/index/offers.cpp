// An offer's `driver`, `capability`, `python` and `torch` are version specs, and one that is left out allows anything.
// share/channel/front.js reads them.
#include "offers.hpp"

#include <algorithm>
#include <set>

#include "../dependency.hpp"
#include "pkgbuild/base/regex.hpp"
#include "pkgbuild/spec/pep440.hpp"
#include "pkgbuild/spec/version.hpp"
#include "pkgbuild/spec/wheel_name.hpp"
#include "spec/slice_name.hpp"

namespace pkgbuild::channel {
namespace {

constexpr int offers_format = 1;
/// Older versions may serve older machines, but the page must stay small.
constexpr std::size_t versions_offered = 3;
/// A mirror of thousands would make a page that nobody reads, and slow down every upload.
constexpr std::size_t most_packages_offered = 500;

/// Items by their version.
template <class Item>
using Versions = std::map<std::string, std::vector<Item>>;

/// Calls `visit(item, age)`, where the newest version has the age 0.
template <class Item, class Compare, class Visit>
void visit_newest(const Versions<Item>& versions, Compare compare, Visit visit) {
  auto order = versions | std::views::keys | std::ranges::to<Strings>();
  const auto end = order.begin() + static_cast<std::ptrdiff_t>(std::min(order.size(), versions_offered));
  std::ranges::partial_sort(order, end, [&](const auto& left, const auto& right) { return compare(left, right) > 0; });
  for (auto version = order.begin(); version != end; ++version) {
    for (const Item& item : versions.at(*version)) visit(item, version - order.begin());
  }
}

void add_condition(Json& offer, std::string_view key, const std::string& condition) {
  if (!condition.empty() && condition != "*") offer.member(key).push_back(condition);
}

void set_cuda(Json& offer, const std::string& major, const std::string& minor) {
  offer.set("toolkit", "CUDA " + major + (minor.empty() ? "" : "." + minor));
  // From CUDA 11 on, a driver runs all releases of its major one.
  add_condition(offer, "driver",
                ">=" + major + (major.size() < 2 || major == "10" ? "." + (minor.empty() ? "0" : minor) : ""));
  if (major.size() == 2 && major >= "13") add_condition(offer, "capability", ">=7.5");
}

void set_toolkit(Json& offer, const std::string& text) {
  static const Regex cuda(R"((?<![a-z])(?:cu|cuda|cuda-version \D*|cudatoolkit \D*)(1\d|9)\.?(\d?))");
  static const Regex rocm(R"(rocm(\d+(?:\.\d+)*))");
  if (const auto match = cuda.search(text)) {
    set_cuda(offer, (*match)[1], (*match)[2]);
  } else if (const auto amd = rocm.search(text)) {
    offer.set("toolkit", "ROCm " + (*amd)[1]);
  } else if (text.contains("cpu")) {
    offer.set("toolkit", "CPU");
  }
}

Json conda_offer(const std::string& file_name, const IndexEntry& entry) {
  static const StringMap keys{
      {"__cuda", "driver"}, {"__cuda_arch", "capability"}, {"python", "python"}, {"pytorch", "torch"}};
  const Json record = Json::parse(entry.record, file_name);
  Json offer = Json::Object{{"tool", "conda"}, {"size", entry.size}, {"number", record["build_number"].integer_or(0)}};
  for (const char* key : {"name", "version", "build"}) offer.set(key, record[key]);
  Strings specs = record["depends"].strings();
  set_toolkit(offer, record["build"].string_or("") + " " + join(specs, " "));
  append(specs, record["constrains"].strings());
  for (const std::string& text : specs) {
    const auto key = keys.find(spec::name_of(text));
    if (key == keys.end()) continue;
    add_condition(offer, key->second, CondaDependency::parse(text).version);
    if (key->second == "capability") offer.set("knows_gpus", true);
  }
  if (const auto family = spec::slice_family(file_name)) offer.set("family", *family);
  return offer;
}

std::string subdir_of_tag(const std::string& platform) {
  if (platform == "any") return "noarch";
  if (platform == "win32") return "win-32";
  if (platform.starts_with("win")) return platform.ends_with("arm64") ? "win-arm64" : "win-64";
  if (platform.starts_with("macos")) return platform.ends_with("x86_64") ? "osx-64" : "osx-arm64";
  return platform.ends_with("x86_64") ? "linux-64" : "linux-" + platform.substr(platform.rfind('_') + 1);
}

Json wheel_offer(const ListedWheel& wheel) {
  static const Regex cpython(R"(cp3(\d+))");
  const spec::WheelName name = spec::parse_wheel_name(wheel.record.file_name);
  const WheelFlavour& flavour = wheel.flavour;
  std::string root = flavour.torch.empty() || wheel.record.name == "torch" ? flavour.toolkit : torch_root(flavour);
  if (root.empty()) root = untagged_root;
  Json offer = Json::Object{{"tool", "pip"},
                            {"name", wheel.record.name},
                            {"version", name.version},
                            {"platform", subdir_of_tag(name.platform)},
                            {"root", root},
                            {"size", wheel.entry->size},
                            {"number", wheel.record.build_number}};
  set_toolkit(offer, flavour.toolkit);
  if (const auto match = cpython.full_match(name.python)) {
    add_condition(offer, "python", fmt::format("{}3.{}", name.abi == "abi3" ? ">=" : "==", (*match)[1]));
  }
  add_condition(offer, "python", wheel.json["requires_python"].string_or(""));
  if (!flavour.torch.empty()) add_condition(offer, "torch", "==" + flavour.torch);
  for (const std::string& text : flavour.torch_requirements) {
    add_condition(offer, "torch",
                  std::string(trim(text.substr(std::min(text.find_first_of("<>=!~"), text.size())), "() ")));
  }
  if (const Json& gpus = wheel.json["gpus"]; !gpus.is_null()) offer.set("gpus", gpus).set("knows_gpus", true);
  return offer;
}

Page offers_page(Json::Array offers) {
  return {std::string(offers_file),
          Json(Json::Object{{"format", offers_format}, {"offers", std::move(offers)}}).dump()};
}

}  // namespace

Page conda_offers(std::string_view subdir, const IndexEntries& entries) {
  using File = const IndexEntries::value_type*;
  std::map<std::string, Versions<File>> packages;
  for (const auto& file : entries) {
    const std::string& name = file.first;
    const std::size_t build = name.rfind('-');
    const std::size_t version =
        build == std::string::npos || build == 0 ? std::string::npos : name.rfind('-', build - 1);
    if (version == std::string::npos || file.second.is_removed) continue;
    packages[name.substr(0, version)][name.substr(version + 1, build - version - 1)].push_back(&file);
  }
  if (packages.size() > most_packages_offered) return offers_page({});
  Json::Array offers;
  for (auto& [name, versions] : packages) {
    std::erase_if(versions, [](const auto& version) { return !spec::is_version(version.first); });
    visit_newest(versions, spec::compare_versions, [&](File file, std::int64_t age) {
      offers.push_back(conda_offer(file->first, file->second).set("age", age).set("platform", subdir));
    });
  }
  return offers_page(std::move(offers));
}

Page wheel_offers(const std::vector<ListedWheel>& wheels) {
  std::map<std::string, Versions<const ListedWheel*>> projects;
  std::set<std::string> with_variants;
  for (const ListedWheel& wheel : wheels) {
    if (wheel.is_variant()) {
      with_variants.insert(spec::whole_file_name(wheel.record.file_name).value_or(""));
    } else {
      projects[wheel.record.name][split(wheel.record.version, '+').front()].push_back(&wheel);
    }
  }
  Json::Array offers;
  for (const auto& [name, versions] : projects) {
    visit_newest(versions, spec::compare_python_versions, [&](const ListedWheel* wheel, std::int64_t age) {
      offers.push_back(wheel_offer(*wheel).set("age", age));
      if (with_variants.contains(wheel->record.file_name)) offers.back().set("has_variants", true);
    });
  }
  return offers_page(std::move(offers));
}

Json::Array read_offers(std::string_view text) {
  try {
    const Json file = Json::parse(text, offers_file);
    return file["format"] == Json(offers_format) ? file["offers"].array() : Json::Array();
  } catch (const InputError&) {
    return {};
  }
}

}  // namespace pkgbuild::channel
