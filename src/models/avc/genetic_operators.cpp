#include "models/avc/genetic_operators.h"

#include <algorithm>
#include <span>
#include <utility>

namespace pulvinar::models::avc {
namespace {

using expression::Expression;
using expression::Operator;

/// A program's genes are its three evolved visual operators, and then its mental ones.
constexpr int kVisualGenes = 3;
constexpr int kLeastMental = 3;
constexpr int kMostMental = 12;
constexpr int kLargestGene = 24;

using enum Operator;
constexpr std::array kArithmetic{add, subtract, multiply, divide};

// The operators of Table 1 are divided among the dimensions by what they respond to.
constexpr std::array kOrientationOperators{dx,   dy,    dx,    dy,   gauss1,   gauss2,
                                           abs,  min,   max,   log,  square,   sqrt,
                                           half, round, floor, ceil, threshold};
constexpr std::array kColorOperators{log,   exp,   square, sqrt,     complement,
                                     round, floor, ceil,   threshold};
constexpr std::array kShapeOperators{
    dilate_disk,   dilate_square,   dilate_diamond,   erode_disk, erode_square, erode_diamond,
    hit_miss_disk, hit_miss_square, hit_miss_diamond, open,       close,        top_hat,
    bottom_hat,    perimeter,       skeleton,         threshold,  round};

// Table 2, with the two more that Table 5 uses.
constexpr std::array kMentalOperators{dx, dy, dx, dy, gauss1, gauss2, log, square, sqrt, abs, half};

std::span<const Operator> operators_of(int gene) {
  if (gene >= kVisualGenes) return kMentalOperators;
  if (gene == 0) return kOrientationOperators;
  return gene == 1 ? std::span<const Operator>(kColorOperators) : kShapeOperators;
}

template <class Range>
auto any_of(const Range& items, Random& random) {
  return items[random.below(static_cast<int>(items.size()))];
}

Expression grow(int gene, int levels, Random& random) {
  const bool visual = gene < kVisualGenes;
  if (levels == 0) return expression::input(visual ? random.below(kChannelNames.size()) : 0);
  const auto branch = [&] { return grow(gene, random.below(levels), random); };
  Expression deepest = grow(gene, levels - 1, random);
  if (random.chance(0.7)) {
    Expression call{any_of(operators_of(gene), random), {std::move(deepest)}};
    if (spelling_of(call.what).operands == 2) call.operands.push_back(branch());
    return call;
  }
  const Operator what = any_of(kArithmetic, random);
  if (visual && random.chance(0.4)) {
    Expression k = expression::constant(static_cast<float>(random.between(1, 100)) / 100);
    return what == divide ? combine(what, std::move(deepest), std::move(k))
                          : combine(what, std::move(k), std::move(deepest));
  }
  Expression both = combine(what, std::move(deepest), branch());
  if (random.chance(0.5)) std::swap(both.operands[0], both.operands[1]);
  if ((what == add || what == subtract) && random.chance(0.3)) return {abs, {std::move(both)}};
  return both;
}

Expression random_gene(int gene, Random& random) {
  while (true) {
    Expression grown = grow(gene, random.between(1, 4), random);
    if (grown.nodes() <= kLargestGene) return grown;
  }
}

int genes_of(const Program& program) {
  return kVisualGenes + static_cast<int>(program.mental.size());
}

/// Half the time a visual operator, however many mental ones there are.
int any_gene(const Program& program, Random& random) {
  return random.chance(0.5) ? random.below(kVisualGenes)
                            : random.between(kVisualGenes, genes_of(program) - 1);
}

template <class AnyProgram>
auto& gene_at(AnyProgram& program, int gene) {
  return gene < kVisualGenes ? program.visual[gene] : program.mental[gene - kVisualGenes];
}

template <class AnyExpression>
AnyExpression& any_branch(AnyExpression& root, Random& random) {
  std::vector<AnyExpression*> branches{&root};
  for (std::size_t next = 0; next < branches.size(); ++next) {
    for (AnyExpression& operand : branches[next]->operands) branches.push_back(&operand);
  }
  return *any_of(branches, random);
}

/// Replaces a subtree, or the whole gene if the result would be too large.
void replace_subtree(Expression& gene, const Expression& subtree, Random& random) {
  any_branch(gene, random) = subtree;
  if (gene.nodes() > kLargestGene) gene = subtree;
}

}  // namespace

Program random_program(Random& random) {
  Program program;
  program.visual.back() = usual_intensity();
  program.mental.resize(random.between(kLeastMental, kMostMental));
  for (int gene = 0; gene < genes_of(program); ++gene) {
    gene_at(program, gene) = random_gene(gene, random);
  }
  return program;
}

Program crossover(const Program& first, const Program& second, Random& random) {
  Program child = first;
  if (random.chance(0.5)) {
    for (int gene = 0; gene < std::min(genes_of(first), genes_of(second)); ++gene) {
      if (random.chance(0.5)) gene_at(child, gene) = gene_at(second, gene);
    }
    return child;
  }
  const int gene = any_gene(first, random);
  const int like = gene < kVisualGenes ? gene : random.between(kVisualGenes, genes_of(second) - 1);
  replace_subtree(gene_at(child, gene), any_branch(gene_at(second, like), random), random);
  return child;
}

Program mutation(const Program& parent, Random& random) {
  Program child = parent;
  const int gene = any_gene(parent, random);
  const double kind = random.uniform();
  if (kind < 0.15 && child.mental.size() > 1) {
    child.mental.erase(child.mental.begin() + random.below(static_cast<int>(child.mental.size())));
  } else if (kind < 0.25 && child.mental.size() < kMostMental) {
    child.mental.push_back(random_gene(kVisualGenes, random));
  } else if (kind < 0.6) {
    gene_at(child, gene) = random_gene(gene, random);
  } else {
    replace_subtree(gene_at(child, gene), grow(gene, random.between(0, 2), random), random);
  }
  return child;
}

}  // namespace pulvinar::models::avc
