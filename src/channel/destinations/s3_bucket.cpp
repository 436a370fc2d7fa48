#include "s3_bucket.hpp"

#include "pkgbuild/base/ini.hpp"
#include "pkgbuild/base/regex.hpp"

namespace pkgbuild::channel {
namespace {

StringMap read_profile(const Opening& opening) {
  const std::string chosen = opening.setting("profile", {"AWS_PROFILE"});
  const std::string name = chosen.empty() ? "default" : chosen;
  StringMap profile = read_ini(opening.place("AWS_SHARED_CREDENTIALS_FILE", ".aws/credentials"))[name];
  profile.merge(
      read_ini(opening.place("AWS_CONFIG_FILE", ".aws/config"))[name == "default" ? name : "profile " + name]);
  if (profile.empty() && !chosen.empty()) throw InputError(fmt::format("AWS's files have no profile '{}'", chosen));
  return profile;
}

net::Credentials find_keys(const Opening& opening, const StringMap& profile) {
  const bool from_variables = !opening.settings.contains("profile") && !opening.variable({"AWS_ACCESS_KEY_ID"}).empty();
  const auto get = [&](const std::string& key) {
    return from_variables ? opening.variable({upper(key)}) : value_or(profile, key);
  };
  net::Credentials keys{.user = get("aws_access_key_id"), .password = get("aws_secret_access_key")};
  if (keys.user.empty() || keys.password.empty()) {
    throw InputError("there are no credentials for S3",
                     "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or put them in ~/.aws/credentials");
  }
  if (const std::string token = get("aws_session_token"); !token.empty()) keys.headers["x-amz-security-token"] = token;
  return keys;
}

void require_host_part(const std::string& text, std::string_view what) {
  static const Regex form(R"([A-Za-z0-9][\w.-]*)");
  if (!form.full_match(text)) throw InputError(fmt::format("'{}' cannot be the name of an S3 {}", text, what));
}

}  // namespace

S3Bucket find_bucket(const std::string& name, const Opening& opening) {
  require_host_part(name, "bucket");
  const StringMap profile = read_profile(opening);
  const auto setting = [&](std::string_view key, const Strings& variables, std::string_view fallback = {}) {
    const std::string value = opening.setting(key, variables);
    return value.empty() ? value_or(profile, key, fallback) : value;
  };
  S3Bucket bucket{.credentials = find_keys(opening, profile), .network = opening.access.network};
  const std::string region = setting("region", {"AWS_REGION", "AWS_DEFAULT_REGION"}, "us-east-1");
  require_host_part(region, "region");
  bucket.credentials.s3_region = region;
  if (const std::string file = setting("ca_bundle", {"AWS_CA_BUNDLE"}); !file.empty()) bucket.network.ca_file = file;

  const std::string endpoint = setting("endpoint_url", {"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"});
  const std::string domain = region.starts_with("cn-") ? "amazonaws.com.cn" : "amazonaws.com";
  if (!endpoint.empty()) {
    bucket.url = base_url(endpoint) + "/" + name;
  } else if (name.contains('.')) {
    // AWS's certificate covers only one level of host name.
    bucket.url = fmt::format("https://s3.{}.{}/{}", region, domain, name);
  } else {
    bucket.url = fmt::format("https://{}.s3.{}.{}", name, region, domain);
  }
  return bucket;
}

}  // namespace pkgbuild::channel
