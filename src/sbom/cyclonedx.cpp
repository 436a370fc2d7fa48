#include "cyclonedx.hpp"

#include <algorithm>

#include "embedded.hpp"
#include "pkgbuild/base/digest.hpp"
#include "pkgbuild/base/escape.hpp"
#include "pkgbuild/base/installation.hpp"

namespace pkgbuild::sbom {
namespace {

std::string purl_of(const spec::Record& record) {
  const std::string release =
      url_encode(record.name) + (record.version.empty() ? "" : "@" + url_encode(record.version));
  if (record.subdir == "wheels") return "pkg:pypi/" + release;
  return fmt::format("pkg:conda/{}?build={}&subdir={}", release, url_encode(record.build), url_encode(record.subdir));
}

Json sha256_list(const std::string& sha256) {
  return Json::Array{StringMap{{"alg", "SHA-256"}, {"content", sha256}}};
}

Json property_list(const StringMap& properties) {
  Json list = Json::Array{};
  for (const auto& [name, value] : properties)
    list.push_back(StringMap{{"name", "pkgbuild:" + name}, {"value", value}});
  return list;
}

Json component_of(const spec::Record& record) {
  Json component =
      StringMap{{"type", "library"}, {"bom-ref", purl_of(record)}, {"name", record.name}, {"purl", purl_of(record)}};
  if (!record.version.empty()) component.set("version", record.version);
  if (!record.sha256.empty()) component.set("hashes", sha256_list(record.sha256));
  return component;
}

Json reference_to(const Source& source) {
  Json reference = StringMap{{"type", source.is_git ? "vcs" : "source-distribution"},
                             {"url", url_encode(redact(source.url), ":/?#[]@!$&'()*+,;=%")}};
  if (source.digest.empty()) return reference;
  return source.is_git ? reference.set("comment", "commit " + source.digest)
                       : reference.set("hashes", sha256_list(source.digest));
}

Json main_component(const Subject& subject) {
  Json component = component_of(subject.package);
  component.set("properties", property_list(subject.properties));
  // A recipe's licence need not be an SPDX expression.
  if (!subject.license.empty())
    component.set("licenses", Json::Array{Json::Object{{"license", StringMap{{"name", subject.license}}}}});
  for (const Source& source : subject.sources) component.member("externalReferences").push_back(reference_to(source));
  return component;
}

/// The package that installed the library's real file. A development package has only a link to it.
const spec::Record* owner_of(const Embedded& library, const Subject& subject) {
  const Strings endings =
      library.linkage == Embedded::Linkage::statically ? Strings{"_static.a\""} : Strings{".so.", ".so\""};
  for (const std::string& ending : endings) {
    for (const fs::path& prefix : subject.prefixes) {
      for (const spec::Record& record : subject.build_packages) {
        const fs::path installed = prefix / "conda-meta" / (record.stem() + ".json");
        if (fs::exists(installed) && read_file(installed).contains("/" + library.name + ending)) return &record;
      }
    }
  }
  return nullptr;
}

Json component_of(const Embedded& library, const Subject& subject) {
  const bool is_static = library.linkage == Embedded::Linkage::statically;
  StringMap properties{{"linkage", is_static ? "static" : "bundled"}};
  Json component = StringMap{{"type", "library"},
                             {"bom-ref", fmt::format("{}:{}", properties.at("linkage"), library.name)},
                             {"name", library.name},
                             {"scope", "required"}};
  if (const spec::Record* owner = owner_of(library, subject)) {
    component.set("version", owner->version).set("purl", purl_of(*owner));
  } else if (!subject.cuda_version.empty() && library.is_from_nvidia()) {
    properties["cuda"] = subject.cuda_version;
  }
  if (!is_static) component.set("hashes", sha256_list(digest_file(subject.root / library.files.front())));
  for (const std::string& file : library.files)
    component.member("evidence").member("occurrences").push_back(StringMap{{"location", file}});
  return component.set("properties", property_list(properties));
}

/// A UUID of version 8, whose bits are the maker's to choose.
std::string serial_number_of(const Json& document) {
  const std::string hex = digest(document.dump());
  return fmt::format("urn:uuid:{}-{}-8{}-8{}-{}", hex.substr(0, 8), hex.substr(8, 4), hex.substr(12, 3),
                     hex.substr(15, 3), hex.substr(18, 12));
}

}  // namespace

std::string cyclonedx(const Subject& subject) {
  Json components = Json::Array{};
  Strings contained;
  for (const Embedded& library : find_embedded(subject.root, subject.bundled)) {
    components.push_back(component_of(library, subject));
    contained.push_back(components.array().back()["bom-ref"].string());
  }
  // "excluded" is the scope of what a build uses and does not ship.
  Json::Object used;
  for (const spec::Record& record : subject.build_packages)
    used.try_emplace(purl_of(record), component_of(record).set("scope", "excluded"));
  used.erase(purl_of(subject.package));
  for (const auto& [purl, component] : used) components.push_back(component);

  const Json tool = Json::Object{{"type", "application"}, {"name", "pkgbuild"}, {"version", version()}};
  const Json metadata = Json::Object{{"timestamp", format_time(subject.timestamp)},
                                     {"lifecycles", Json::Array{StringMap{{"phase", "build"}}}},
                                     {"tools", Json::Object{{"components", Json::Array{tool}}}},
                                     {"component", main_component(subject)}};
  Json document =
      Json::Object{{"bomFormat", "CycloneDX"}, {"specVersion", "1.6"}, {"version", 1}, {"metadata", metadata}};
  document.set("components", components);
  document.member("dependencies").push_back(Json::Object{{"ref", purl_of(subject.package)}, {"dependsOn", contained}});
  document.set("serialNumber", serial_number_of(document));
  return document.dump(1) + "\n";
}

std::string for_slice(Json document, const fs::path& root, const Strings& rewritten, const Strings& architectures) {
  Json::Array components = document["components"].array();
  for (Json& component : components) {
    const Json::Array copies = component["evidence"]["occurrences"].array();
    const std::string file = copies.empty() ? "" : copies.front()["location"].string_or("");
    if (component.contains("hashes") && contains(rewritten, file))
      component.set("hashes", sha256_list(digest_file(root / file)));
  }
  Json::Array properties = document["metadata"]["component"]["properties"].array();
  for (Json& property : properties) {
    if (property["name"] == Json("pkgbuild:architectures")) property.set("value", join(architectures, ","));
  }
  document.member("metadata").member("component").set("properties", std::move(properties));
  document.set("components", std::move(components)).erase("serialNumber");
  return document.set("serialNumber", serial_number_of(document)).dump(1) + "\n";
}

}  // namespace pkgbuild::sbom
