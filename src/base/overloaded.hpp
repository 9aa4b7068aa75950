#pragma once

namespace trimtab::core {

// A visitor for std::visit, made of lambdas.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace trimtab::core
