#include "releases.hpp"

#include <algorithm>

#include "../../refusal.hpp"
#include "../json_api.hpp"
#include "pkgbuild/base/escape.hpp"
#include "pkgbuild/base/interrupt.hpp"
#include "pkgbuild/net/url.hpp"

namespace pkgbuild::channel::github {
namespace {

/// In a release's notes, where the page does not show it.
constexpr std::string_view own_mark = "<!-- Created by pkgbuild, format 1. -->";

Asset read_asset(const Json& json) {
  constexpr std::string_view algorithm = "sha256:";
  Asset asset;
  read_reply("record of an asset", [&] {
    const std::string digest = json["digest"].string_or("");
    asset = {.id = json["id"].integer(),
             .name = json["name"].string(),
             .label = json["label"].string_or(""),
             .url = json["browser_download_url"].string_or(""),
             .sha256 = digest.starts_with(algorithm) ? digest.substr(algorithm.size()) : "",
             .size = static_cast<std::uint64_t>(json["size"].integer()),
             .time = parse_time(json["created_at"].string()).value_or(0),
             .is_whole = json["state"].string() == "uploaded"};
  });
  return asset;
}

std::string asset_path(const Asset& asset) {
  return fmt::format("/releases/assets/{}", asset.id);
}

void drop(Release& release, std::int64_t asset_id) {
  release.assets.remove_if([&](const Asset& asset) { return asset.id == asset_id; });
}

}  // namespace

const Asset* Release::named(std::string_view name) const {
  const auto found = std::ranges::find(assets, name, &Asset::name);
  return found == assets.end() ? nullptr : &*found;
}

/// A release's own record spares a request, unless it has so many assets that it may be only their first page. That of
/// an open release of ours may lack the failed uploads.
std::optional<std::list<Asset>> Releases::assets_of(const Json& release) {
  constexpr std::size_t smallest_page = 30;
  const Json::Array& listed = release["assets"].array();
  const bool is_open = release["body"].string_or("").contains(own_mark) && release["immutable"] != Json(true);
  const std::string path = fmt::format("/releases/{}/assets", release["id"].integer());
  const auto records = listed.size() < smallest_page && !is_open ? listed : api_.get_all(path);
  if (!records) return std::nullopt;
  return *records | std::views::transform(read_asset) | std::ranges::to<std::list>();
}

std::list<Release>& Releases::all() {
  if (is_loaded_) return releases_;
  releases_.clear();
  const auto listed = api_.get_all("/releases");
  if (!listed) {
    throw Failure(fmt::format("GET {}/releases: 404 Not Found", net::printable_url(api_.url())),
                  "check the repository's name, and that the token may read it");
  }
  read_reply("list of releases", [&] {
    for (const Json& json : *listed) {
      // A release that appears between two pages makes another come twice.
      if (std::ranges::contains(releases_, json["id"].integer(), &Release::id)) continue;
      auto assets = assets_of(json);
      // Another publisher has given up its draft, or pruned.
      if (!assets) continue;
      const std::string& upload_url = json["upload_url"].string();
      releases_.push_back({.id = json["id"].integer(),
                           .tag = json["tag_name"].string(),
                           .upload_url = upload_url.substr(0, upload_url.find('{')),
                           .is_draft = json["draft"].boolean(),
                           .is_immutable = json["immutable"] == Json(true) && !json["draft"].boolean(),
                           .is_ours = json["body"].string_or("").contains(own_mark),
                           .assets = std::move(*assets)});
    }
  });
  releases_.sort(
      [](const Release& a, const Release& b) { return std::tie(a.is_draft, a.id) < std::tie(b.is_draft, b.id); });
  is_loaded_ = true;
  return releases_;
}

net::Response Releases::change(const net::Request& request, std::initializer_list<int> tolerated) {
  try {
    return api_.send(request, tolerated);
  } catch (...) {
    forget();
    throw;
  }
}

/// GitHub allows several drafts of one tag, so of two publishers the later gives way.
void Releases::create_draft(const std::string& tag, bool is_prerelease) {
  forget();
  const Json body = Json::Object{
      {"tag_name", tag}, {"name", tag}, {"body", own_mark}, {"draft", true}, {"prerelease", is_prerelease}};
  const Json created = json_reply(change(api_.request("POST", "/releases", body)));
  const auto first = std::ranges::find(all(), tag, &Release::tag);
  const auto ours = std::ranges::find(all(), created["id"].integer_or(0), &Release::id);
  if (ours != all().end() && ours != first) remove(*ours);
}

void Releases::publish(std::int64_t release_id) {
  forget();
  api_.send_retrying(api_.request("PATCH", fmt::format("/releases/{}", release_id), Json::Object{{"draft", false}}));
}

void Releases::remove(const Release& release) {
  forget();
  api_.send_retrying(api_.request("DELETE", fmt::format("/releases/{}", release.id)), {404});
}

void Releases::throw_refused_upload(std::int64_t release_id, const std::string& name, const net::Response& response) {
  forget();
  const auto release = std::ranges::find(all(), release_id, &Release::id);
  // The next try comes after a pause.
  forget();
  if (release == releases_.end() || release->is_immutable)
    throw net::TransientError(fmt::format("another publisher closed the release that {} was going to", name));
  if (!response.body.contains("already_exists")) throw Failure(net::describe(response));
  // The record of someone else's release may lack the failed upload that has the name.
  for (const Json& json : api_.get_all(fmt::format("/releases/{}/assets", release_id)).value_or(Json::Array())) {
    if (const Asset other = read_asset(json); other.name == name && !other.is_whole) remove_unfinished(*release, other);
  }
  throw name_taken(name);
}

const Asset& Releases::upload(Release& release, const std::string& name, const std::string& label,
                              const Package& package, const net::Progress& progress) {
  net::Request request = api_.request("POST", "");
  request.url = fmt::format("{}?name={}&label={}", base_url(release.upload_url), url_encode(name), url_encode(label));
  request.headers["Content-Type"] = "application/octet-stream";
  request.body = net::FileRange{.path = package.path, .size = package.record.size};
  request.progress = progress;
  const net::Response response = change(request, {404, 422});
  if (!response.ok()) throw_refused_upload(release.id, name, response);
  const Asset& asset = release.assets.emplace_back(read_asset(json_reply(response)));
  if (asset.name != name) {
    const std::string message =
        fmt::format("GitHub renames {} to {}, which installers would misread", name, asset.name);
    remove(release, asset);
    throw Failure(message);
  }
  if (!asset.is_whole || asset.size != package.record.size ||
      (!asset.sha256.empty() && asset.sha256 != package.record.sha256)) {
    remove(release, asset);
    throw net::TransientError(name + " was damaged on its way");
  }
  return asset;
}

void Releases::rename(Release& release, const Asset& asset, const std::string& name) {
  const Json body = Json::Object{{"name", name}, {"label", asset.label}};
  Asset renamed = read_asset(json_reply(change(api_.request("PATCH", asset_path(asset), body))));
  drop(release, renamed.id);
  release.assets.push_back(std::move(renamed));
}

void Releases::remove(Release& release, const Asset& asset) {
  const bool was_loaded = std::exchange(is_loaded_, false);
  api_.send_retrying(api_.request("DELETE", asset_path(asset)), {404});
  drop(release, asset.id);
  is_loaded_ = was_loaded;
}

/// A failed upload looks like one that is still running, and GitHub has no conditional delete. So a rival gets a moment
/// to finish, and is looked at last of all. One that takes longer is cut off, and learns of it.
void Releases::remove_unfinished(Release& release, const Asset& asset) {
  pause_for(std::chrono::seconds(2));
  if (const auto record = api_.get(asset_path(asset)); record && read_asset(*record).is_whole) {
    forget();
    throw name_taken(asset.name);
  }
  remove(release, asset);
}

bool Releases::download(const Asset& asset, const fs::path& file) {
  net::Request request = api_.request("GET", asset_path(asset));
  request.headers["Accept"] = "application/octet-stream";
  return api_.save(request, file);
}

}  // namespace pkgbuild::channel::github
