#include "s3_xml.hpp"

#include <fmt/format.h>

namespace pkgbuild::channel {

std::vector<std::string_view> xml_elements(std::string_view xml, std::string_view tag) {
  const std::string open = fmt::format("<{}>", tag);
  const std::string close = fmt::format("</{}>", tag);
  std::vector<std::string_view> elements;
  for (std::size_t start = xml.find(open); start != std::string_view::npos; start = xml.find(open)) {
    xml.remove_prefix(start + open.size());
    const std::size_t end = xml.find(close);
    if (end == std::string_view::npos) break;
    elements.push_back(xml.substr(0, end));
    xml.remove_prefix(end);
  }
  return elements;
}

std::string xml_text(std::string_view xml, std::string_view tag) {
  const auto elements = xml_elements(xml, tag);
  std::string text(elements.empty() ? "" : elements.front());
  if (!text.contains('&')) return text;
  for (const auto& [entity, character] : {std::pair{"&quot;", "\""},
                                          {"&#34;", "\""},
                                          {"&apos;", "'"},
                                          {"&#39;", "'"},
                                          {"&lt;", "<"},
                                          {"&gt;", ">"},
                                          {"&amp;", "&"}}) {
    text = replace_all(text, entity, character);
  }
  return text;
}

}  // namespace pkgbuild::channel
