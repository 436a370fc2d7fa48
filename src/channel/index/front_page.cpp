// One file without requests, so that it works from a folder as from a server. Its script only narrows what it says.
#include <set>

#include "pages.hpp"
#include "pkgbuild/base/escape.hpp"
#include "pkgbuild/base/files.hpp"
#include "pkgbuild/base/installation.hpp"
#include "pkgbuild/yaml/node.hpp"

namespace pkgbuild::channel {
namespace {

std::string gpu_options() {
  const yaml::Node gpus = yaml::load(data_folder() / "share/audit/gpus.yaml")["gpus"];
  std::string options;
  for (const yaml::Entry& gpu : gpus.entries()) {
    options += fmt::format("<option value=\"{0}\">{1} ({0})</option>\n", html_escape(gpu.key),
                           html_escape(join(gpu.value.texts(), ", ")));
  }
  return options;
}

/// The commands that a reader without scripts gets.
std::string general_commands(const std::string& name, const std::vector<const Json*>& offers) {
  std::set<std::string> commands;
  for (const Json* offer : offers) {
    if ((*offer)["age"] != Json(0)) continue;
    commands.insert((*offer)["tool"] == Json("conda")
                        ? fmt::format("conda install -c CHANNEL {}", shell_quote(name))
                        : fmt::format("pip install --extra-index-url CHANNEL/wheels/{}/ {}",
                                      (*offer)["root"].string_or(""), shell_quote(name)));
  }
  return fmt::to_string(fmt::join(commands, "\n"));
}

std::string package_section(const std::string& name, const std::vector<const Json*>& offers) {
  Strings facts;
  for (const char* key : {"version", "toolkit", "platform"}) {
    std::set<std::string> values;
    for (const Json* offer : offers) {
      if ((*offer)["age"] == Json(0) && (*offer)[key].is_string())
        values.insert(split((*offer)[key].string(), '+').front());
    }
    if (!values.empty()) facts.push_back(fmt::to_string(fmt::join(values, ", ")));
  }
  return fmt::format(
      "<section data-name=\"{0}\">\n<h2>{0}</h2>\n<p>{1}</p>\n<div class=\"answer\"><pre>{2}</pre></div>\n</section>\n",
      html_escape(name), html_escape(join(facts, " · ")), html_escape(general_commands(name, offers)));
}

}  // namespace

std::string front_page(std::string_view title, const std::vector<Link>& links, const Json::Array& offers) {
  std::map<std::string, std::vector<const Json*>> packages;
  for (const Json& offer : offers) packages[offer["name"].string_or("")].push_back(&offer);
  if (packages.empty()) return html_page(title, links);

  const fs::path parts = data_folder() / "share/channel";
  static const std::string form = replace_all(read_file(parts / "form.html"), "<!-- GPUs -->\n", gpu_options());
  std::string body = form;
  for (const auto& [name, its_offers] : packages) body += package_section(name, its_offers);
  body += fmt::format(
      "<script type=\"application/json\" id=\"offers\">{}</script>\n<script>\n{}</script>\n<h2>All files</h2>\n",
      replace_all(Json(offers).dump(), "<", "\\u003c"), read_file(parts / "front.js"));
  return html_page(title, links, body);
}

}  // namespace pkgbuild::channel
