#include "models/avc/search.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "models/avc/genetic_operators.h"

namespace pulvinar::models::avc {
namespace {

/// This many offspring join the population at a time, and replace the least fit.
constexpr int kOffspringPerRound = 10;
constexpr int kTournament = 3;

class Population {
 public:
  explicit Population(const SearchSettings& settings) : settings_(settings) {}

  [[nodiscard]] int tried() const { return tried_; }
  [[nodiscard]] const Program& best() const { return members_.front().program; }

  [[nodiscard]] std::string note() const {
    return members_.empty() ? "" : fmt::format("best AUC {:.3f}", members_.front().fitness);
  }

  void add_offspring(const FitnessFunction& fitness_of, std::uint64_t seed) {
    std::vector<Program> offspring(std::min(kOffspringPerRound, settings_.programs - tried_));
    for (Program& child : offspring) {
      Random random(seed, ++tried_);
      // The first quarter is drawn at random, so that breeding starts from a broad choice.
      const bool bred = settings_.genetic && !members_.empty() &&
                        tried_ > std::max(settings_.population, settings_.programs / 4);
      child = bred ? new_child(random) : random_program(random);
    }
    const std::vector<float> fitness = fitness_of(offspring);
    for (std::size_t i = 0; i < offspring.size(); ++i) admit({std::move(offspring[i]), fitness[i]});
  }

  [[nodiscard]] TensorFile store() const {
    TensorFile file;
    file.metadata["search.tried"] = std::to_string(tried_);
    for (int i = 0; const Member& member : members_) {
      file.metadata[fmt::format("search.program.{}", i++)] = to_text(member.program);
      Tensor& fitness = file.tensors["search.fitness"];
      fitness.shape = {i};
      fitness.values.push_back(member.fitness);
    }
    return file;
  }

  void resume(const TensorFile& file) {
    tried_ = static_cast<int>(file.integer("search.tried", 0, settings_.programs));
    if (tried_ == 0) return;
    for (int i = 0; const float fitness : file.tensor("search.fitness", {-1}).values) {
      admit({parse_program(file.text(fmt::format("search.program.{}", i++))), fitness});
    }
  }

 private:
  struct Member {
    Program program;
    float fitness;
  };

  [[nodiscard]] const Program& parent(Random& random) const {
    const auto count = static_cast<int>(members_.size());
    int winner = count;
    for (int i = 0; i < kTournament; ++i) winner = std::min(winner, random.below(count));
    return members_[winner].program;
  }

  [[nodiscard]] Program new_child(Random& random) const {
    const Program& mother = parent(random);
    Program child = random.chance(0.5) ? crossover(mother, parent(random), random) : mother;
    while (std::ranges::find(members_, child, &Member::program) != members_.end()) {
      child = mutation(child, random);
    }
    return child;
  }

  /// Programs of equal fitness mostly differ in what has no effect. Keeping only the shorter leaves
  /// room for others.
  void admit(Member child) {
    const auto place =
        std::ranges::lower_bound(members_, child.fitness, std::greater(), &Member::fitness);
    if (place == members_.end() || place->fitness != child.fitness) {
      members_.insert(place, std::move(child));
    } else if (to_text(child.program).size() < to_text(place->program).size()) {
      *place = std::move(child);
    }
    if (std::ssize(members_) > settings_.population) members_.pop_back();
  }

  SearchSettings settings_;
  int tried_ = 0;
  std::vector<Member> members_;  ///< The fittest first.
};

}  // namespace

std::optional<Program> search(const SearchSettings& settings, const FitnessFunction& fitness_of,
                              const Training& training) {
  Population population(settings);
  if (training.resumed) population.resume(*training.resumed);
  while (true) {
    training.progress("search", population.tried(), settings.programs, population.note());
    if (population.tried() == settings.programs) return population.best();
    const bool stopped = training.stop.stop_requested();  // First, so that a checkpoint follows.
    training.checkpoint([&] { return population.store(); });
    if (stopped) return std::nullopt;
    population.add_offspring(fitness_of, training.seed);
  }
}

}  // namespace pulvinar::models::avc
