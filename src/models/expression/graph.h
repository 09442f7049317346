#pragma once

#include <variant>
#include <vector>

#include "kernels/expression/plan.h"
#include "models/expression/expression.h"

namespace pulvinar::models::expression {

/// Expressions in terms of what the kernels do. What occurs twice is one node.
class Graph {
 public:
  struct Input {
    int place;

    friend bool operator==(const Input&, const Input&) = default;
  };

  /// A float is a constant.
  using Work =
      std::variant<Input, float, kernels::expression::Arithmetic, kernels::expression::Filter,
                   kernels::expression::Convolution, kernels::expression::Extreme,
                   kernels::expression::Threshold, kernels::expression::Distance>;

  struct Node {
    std::vector<int> operands;  ///< Earlier nodes.
    Work work;

    friend bool operator==(const Node&, const Node&) = default;
  };

  /// Returns the node that has its value.
  int add(const Expression& expression);

  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }

 private:
  int node(const Work& work, std::vector<int> operands = {});
  int lower(Operator what, int a, int b);
  int hit_or_miss(const kernels::expression::Extreme& erosion, int a);
  int skeleton(int a);

  std::vector<Node> nodes_;
};

}  // namespace pulvinar::models::expression
