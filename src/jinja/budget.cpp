#include "budget.hpp"

#include "pkgbuild/jinja/value.hpp"

namespace pkgbuild::jinja {
namespace {

thread_local int open_budgets = 0;
thread_local std::size_t spent = 0;

}  // namespace

Budget::Budget() {
  if (open_budgets++ == 0) spent = 0;
}

Budget::~Budget() {
  --open_budgets;
}

bool Budget::is_spent() {
  return spent > max_steps * step_cost;
}

void spend(std::size_t cost) {
  if (open_budgets == 0) return;
  spent += cost;
  if (Budget::is_spent()) throw InputError(fmt::format("the template takes more than {} steps", max_steps));
}

void spend_on_search(std::string_view text, std::string_view pattern) {
  constexpr std::size_t compared_at_once = 64;
  spend(text.size() * (pattern.size() / compared_at_once));
}

}  // namespace pkgbuild::jinja
