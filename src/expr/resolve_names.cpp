#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "expr/limits.hpp"
#include "expr/tree.hpp"

namespace trimtab::core::expr {
namespace {

class Resolver {
 public:
  explicit Resolver(const std::vector<std::string>& names)
      : names_(names), free_slots_(names.size()) {}

  void resolve(Node& node) {
    if (node.kind == Kind::name) {
      resolve_name(node);
    } else if (node.kind == Kind::comprehension || node.kind == Kind::generator) {
      resolve_comprehension(node);
    } else {
      for (Node& child : node.children) resolve(child);
    }
  }

  std::vector<std::string> take_free_names() { return std::move(free_names_); }

 private:
  void resolve_name(Node& node) {
    const auto innermost = std::find(locals_.rbegin(), locals_.rend(), node.slot);
    if (innermost != locals_.rend()) {
      node.kind = Kind::local;
      node.slot = static_cast<std::uint32_t>(locals_.rend() - innermost - 1);
      return;
    }
    std::optional<std::uint32_t>& slot = free_slots_[node.slot];
    if (!slot) {
      slot = static_cast<std::uint32_t>(free_names_.size());
      free_names_.push_back(names_[node.slot]);
    }
    node.slot = *slot;
  }

  // The item is written first but sees every loop's variables; a loop sees those before it.
  void resolve_comprehension(Node& node) {
    const std::size_t outer = locals_.size();
    node.slot = static_cast<std::uint32_t>(outer);
    const auto loops = std::span(node.children).subspan(1);
    for (const Node& loop : loops) declare(loop.children[0]);
    resolve(node.children[0]);
    locals_.resize(outer);
    for (Node& loop : loops) {
      resolve(loop.children[1]);
      declare(loop.children[0]);
      resolve(loop.children[0]);
      for (Node& condition : std::span(loop.children).subspan(2)) resolve(condition);
    }
    locals_.resize(outer);
  }

  void declare(const Node& target) {
    if (target.kind == Kind::name) locals_.push_back(target.slot);
    if (locals_.size() > deepest_expression_nesting) fail_nesting();
    for (const Node& part : target.children) declare(part);
  }

  const std::vector<std::string>& names_;
  std::vector<std::optional<std::uint32_t>> free_slots_;  // by position in `names_`
  std::vector<std::uint32_t> locals_;                     // positions in `names_`, outermost first
  std::vector<std::string> free_names_;
};

}  // namespace

void resolve_names(Tree& tree) {
  Resolver resolver(tree.names);
  resolver.resolve(tree.root);
  tree.names = resolver.take_free_names();
}

}  // namespace trimtab::core::expr
