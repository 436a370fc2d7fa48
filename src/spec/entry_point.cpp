#include "entry_point.hpp"

#include "pkgbuild/base/error.hpp"
#include "pkgbuild/base/regex.hpp"

namespace pkgbuild::spec {

std::string EntryPoint::script() const {
  return fmt::format("import sys\n\nfrom {} import {}\n\nif __name__ == \"__main__\":\n    sys.exit({}())\n", module,
                     split(function, '.').front(), function);
}

EntryPoint parse_entry_point(std::string_view text) {
  static const Regex form(R"(\s*([^\s=/]+)\s*=\s*([\w.\x80-\xff]+)\s*:\s*([\w.\x80-\xff]+)\s*(?:\[[^\]]*\]\s*)?)");
  const auto match = form.full_match(text);
  if (!match) throw InputError(fmt::format("{:?} is no entry point", text), "write it as `command = module:function`");
  return {.command = (*match)[1], .module = (*match)[2], .function = (*match)[3]};
}

}  // namespace pkgbuild::spec
