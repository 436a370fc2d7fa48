// Runs statements.
#include <list>

#include "evaluator.hpp"
#include "limits.hpp"
#include "strings.hpp"

namespace pkgbuild::jinja {
namespace {

using ScopePointer = std::shared_ptr<Scope>;

ScopePointer inside(const ScopePointer& parent) {
  return std::make_shared<Scope>(Scope{.parent = parent, .file = parent->file});
}

Value loop_state(const List& items, std::size_t index) {
  const auto neighbour = [&](std::size_t at) {
    return at < items.size() ? items[at] : Value::undefined("the loop has no such item");
  };
  const auto cycle = [index](const Arguments& call) {
    return call.required(index % std::max<std::size_t>(call.positional.size(), 1), "item");
  };
  static const List names = {"index", "index0", "revindex", "revindex0", "first",
                             "last",  "length", "previtem", "nextitem",  "cycle"};
  const List values = {index + 1,
                       index,
                       items.size() - index,
                       items.size() - index - 1,
                       index == 0,
                       index + 1 == items.size(),
                       items.size(),
                       neighbour(index - 1),
                       neighbour(index + 1),
                       Value::function(cycle)};
  Dict state;
  for (std::size_t i = 0; i < names.size(); ++i) state.emplace_back(names[i], values[i]);
  return state;
}

class Interpreter {
 public:
  explicit Interpreter(const Context& context) : context_(context), evaluator_(context) {}

  Rendered run(const Block& body, const std::string& file) {
    const auto scope = std::make_shared<Scope>(Scope{.file = file});
    execute(body, scope);
    if (output_.origins.size() == completed_lines_) output_.origins.push_back({.file = file});
    output_.variables = scope->variables;
    std::erase_if(output_.variables, [](const auto& entry) { return entry.second.is_function(); });
    return std::move(output_);
  }

 private:
  using Kind = Statement::Kind;

  void execute(const Block& block, const ScopePointer& scope) {
    for (const Statement& statement : block) evaluator_.at(statement.at, *scope, [&] { execute(statement, scope); });
  }

  void execute(const Statement& statement, const ScopePointer& scope) {
    const auto value = [&](std::size_t index) { return evaluator_.evaluate(statement.expressions[index], *scope); };
    switch (statement.kind) {
      case Kind::text:
        return write(statement.text, scope->location(statement.at), true);
      case Kind::print:
        return print(value(0), scope->location(statement.at));
      case Kind::effect:
        return value(0).require_defined();
      case Kind::branch:
        return execute(evaluator_.holds(statement.expressions[0], *scope) ? statement.body : statement.otherwise,
                       scope);
      case Kind::loop:
        return loop(statement, scope);
      case Kind::assignment:
        return assign(statement.expressions[0], value(1), *scope);
      case Kind::capture:
        scope->variables[std::string(captured_name)] = capture(statement.body, inside(scope));
        execute(statement.otherwise, scope);
        scope->variables.erase(std::string(captured_name));
        return;
      case Kind::scope:
        return execute(statement.body, inside(scope));
      case Kind::macro:
        scope->variables[statement.text] = macro(statement, scope);
        return;
      case Kind::include:
      case Kind::import:
        return use_file(statement, value(0).string(), scope);
    }
  }

  void print(const Value& value, const Location& where) {
    if (!value.missing_key().empty()) output_.missing_keys.emplace_back(where, value.missing_key());
    write(evaluator_.printed(value), where, false);
  }

  /// A line's origin is that of its first visible character. Only the template's own text moves through the source.
  void write(std::string_view text, Location where, bool is_source) {
    spend(text.size());
    check_string_size(captured_ != nullptr ? * captured_ += text : output_.text += text);
    while (captured_ == nullptr && !text.empty()) {
      const std::size_t end = text.find('\n');
      if (line_is_blank_) {
        output_.origins.resize(completed_lines_);
        output_.origins.push_back({.file = where.file, .line = where.line});
      }
      line_is_blank_ = end != std::string_view::npos || (line_is_blank_ && trim(text).empty());
      if (end == std::string_view::npos) break;
      check_list_size(static_cast<double>(++completed_lines_));
      if (is_source && where.line != 0) ++where.line;
      text.remove_prefix(end + 1);
    }
  }

  std::string capture(const Block& body, const ScopePointer& scope) {
    std::string text;
    std::string* outer = std::exchange(captured_, &text);
    try {
      execute(body, scope);
    } catch (...) {
      captured_ = outer;
      throw;
    }
    captured_ = outer;
    return text;
  }

  void assign(const Expr& target, const Value& value, Scope& scope) {
    if (target.kind == Expr::Kind::name) {
      scope.variables[target.text] = value;
    } else if (target.kind == Expr::Kind::attribute) {
      evaluator_.evaluate(target.operands[0], scope).set(target.text, value);
    } else {
      const List items = context_.lenient && value.is_undefined() ? List(target.operands.size(), value) : value.items();
      if (items.size() != target.operands.size()) {
        throw InputError(fmt::format("cannot unpack {} into {}", count_of(items.size(), "value"),
                                     count_of(target.operands.size(), "name")));
      }
      for (std::size_t i = 0; i < items.size(); ++i) assign(target.operands[i], items[i], scope);
    }
  }

  void loop(const Statement& statement, const ScopePointer& scope) {
    const auto turn = [&](const Value& item) {
      ScopePointer inner = inside(scope);
      evaluator_.at(statement.at, *scope, [&] { assign(statement.expressions[0], item, *inner); });
      return inner;
    };
    List items = evaluator_.evaluate(statement.expressions[1], *scope).items();
    if (statement.expressions.size() > 2) {
      std::erase_if(items, [&](const Value& item) { return !evaluator_.holds(statement.expressions[2], *turn(item)); });
    }
    for (std::size_t i = 0; i < items.size(); ++i) {
      const ScopePointer inner = turn(items[i]);
      if (statement.reads_loop) inner->variables["loop"] = loop_state(items, i);
      execute(statement.body, inner);
    }
    if (items.empty()) execute(statement.otherwise, inside(scope));
  }

  /// The scope holds the macro, so the macro must not hold the scope.
  Value macro(const Statement& definition, const std::weak_ptr<Scope>& home) {
    return Value::function([this, &definition, home](const Arguments& call) -> Value {
      if (home.expired()) throw InputError("this macro is used outside the block that defines it");
      const ScopePointer scope = inside(home.lock());
      Strings names;
      for (const Expr& parameter : definition.expressions) {
        const Value* given = call.find(names.size(), parameter.label);
        scope->variables[parameter.label] = given != nullptr ? *given : evaluator_.evaluate(parameter, *scope);
        names.push_back(parameter.label);
      }
      call.allow_only(names);
      return capture(definition.body, scope);
    });
  }

  void use_file(const Statement& statement, const std::string& name, const ScopePointer& scope) {
    auto source = context_.load ? context_.load(name) : std::nullopt;
    if (!source) {
      if (statement.kind == Kind::include && !statement.text.empty()) return;
      throw InputError(fmt::format("there is no template `{}`", name));
    }
    spend(source->text.size());
    if (source->text.ends_with('\n')) source->text.pop_back();
    const Block& body = files_.emplace_back(parse_template(source->text, {.file = source->file, .line = 1}, {}));
    const ScopePointer inner = file_scopes_.emplace_back(inside(scope));
    inner->file = source->file;
    if (statement.kind == Kind::include) return execute(body, inner);
    capture(body, inner);
    const Value exported = Dict(inner->variables.begin(), inner->variables.end());
    if (!statement.text.empty()) scope->variables[statement.text] = exported;
    for (const Expr& wanted : statement.expressions | std::views::drop(1)) {
      const Value* found = exported.find(wanted.value);
      if (found == nullptr) throw InputError(fmt::format("`{}` does not define `{}`", name, wanted.value.string()));
      scope->variables[wanted.label] = *found;
    }
  }

  const Context& context_;
  Evaluator evaluator_;
  Rendered output_;
  std::size_t completed_lines_ = 0;
  bool line_is_blank_ = true;
  /// Receives the output instead, inside a macro or a capture.
  std::string* captured_ = nullptr;
  /// The macros of other files refer to these.
  std::list<Block> files_;
  std::vector<ScopePointer> file_scopes_;
};

}  // namespace

Rendered run_template(const Block& body, const std::string& file, const Context& context) {
  return Interpreter(context).run(body, file);
}

}  // namespace pkgbuild::jinja
