#include "space/diagram.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace trimtab::core::space {
namespace {

void sort_and_merge(std::vector<Run>& runs) {
  std::ranges::sort(runs, {}, &Run::first);
  std::size_t kept = 0;
  for (const Run run : runs) {
    if (kept > 0 && run.first <= runs[kept - 1].end()) {
      Run& last = runs[kept - 1];
      last.length = std::max(last.length, run.end() - last.first);
    } else {
      runs[kept++] = run;
    }
  }
  runs.resize(kept);
}

}  // namespace

Diagram::Diagram(std::vector<std::uint32_t> parameters)
    : parameters_(std::move(parameters)), nodes_{{.count = Count(1)}} {}

Diagram::NodeId Diagram::add_node(std::span<const Edge> edges, Count count) {
  nodes_.push_back(
      {static_cast<std::uint32_t>(edges_.size()), static_cast<std::uint32_t>(edges.size()), count});
  Count before;
  for (const Edge& edge : edges) {
    edges_.emplace_back(edge).before =
        count.is_exact()
            ? before.exact()
            : static_cast<std::uint64_t>(std::exp(before.logarithm() - count.logarithm()) * 0x1p63);
    before = before + Count(edge.run.length) * nodes_[edge.child].count;
  }
  return root();
}

std::size_t Diagram::bytes() const {
  return nodes_.size() * sizeof(Node) + edges_.size() * sizeof(Edge);
}

const Diagram::Edge& Diagram::edge_at(NodeId node, std::uint64_t offset) const {
  return *std::prev(std::ranges::upper_bound(edges(node), offset, {}, &Edge::before));
}

void Diagram::descend(NodeId node, std::size_t level, std::uint64_t rank, Point& point) const {
  for (; node != leaf; ++level) {
    const Edge& edge = edge_at(node, rank);
    const std::uint64_t per_value = nodes_[edge.child].count.exact();
    rank -= edge.before;
    point[parameters_[level]] = edge.run.first + static_cast<std::uint32_t>(rank / per_value);
    rank %= per_value;
    node = edge.child;
  }
}

void Diagram::draw(Random& random, Point& point) const {
  NodeId node = root();
  std::size_t level = 0;
  for (; !nodes_[node].count.is_exact(); ++level) {
    const Edge& edge = edge_at(node, random.next() / 2);
    point[parameters_[level]] =
        edge.run.first + static_cast<std::uint32_t>(random.below(edge.run.length));
    node = edge.child;
  }
  descend(node, level, random.below(nodes_[node].count.exact()), point);
}

DiagramReader::DiagramReader(const Diagram& diagram)
    : diagram_(diagram), answers_(diagram.root() + std::size_t{1}) {}

void DiagramReader::find_choices(std::uint32_t parameter, const Point& point,
                                 std::vector<Run>& choices) {
  Query query{.parameter = parameter, .point = point, .choices = choices};
  const auto parameters = diagram_.parameters();
  for (std::size_t level = 0; level < parameters.size(); ++level) {
    if (parameters[level] == parameter) query.level = level;
    if (parameters[level] <= parameter) query.end_level = level + 1;
  }
  ++query_number_;
  choices.clear();
  visit(diagram_.root(), 0, query);
  sort_and_merge(choices);
}

bool DiagramReader::visit(Diagram::NodeId node, std::size_t level, const Query& query) {
  if (level == query.end_level) return true;
  if (answers_[node] / 2 == query_number_) return answers_[node] % 2 == 1;
  const auto edges = diagram_.edges(node);
  const std::uint32_t parameter = diagram_.parameters()[level];
  bool agrees = false;
  if (parameter < query.parameter) {
    const std::uint32_t position = query.point[parameter];
    const auto edge = std::ranges::partition_point(
        edges, [&](const Diagram::Edge& other) { return other.run.end() <= position; });
    agrees =
        edge != edges.end() && edge->run.first <= position && visit(edge->child, level + 1, query);
  } else {
    for (const Diagram::Edge& edge : edges) {
      if (!visit(edge.child, level + 1, query)) continue;
      agrees = true;
      if (level == query.level) query.choices.push_back(edge.run);
      if (level > query.level) break;
    }
  }
  answers_[node] = 2 * query_number_ + (agrees ? 1 : 0);
  return agrees;
}

}  // namespace trimtab::core::space
