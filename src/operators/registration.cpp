#include "operators/registration.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"

namespace pulvinar::operators {
namespace {

namespace fitting = kernels::projective;
using fitting::Equations;
using fitting::Fit;

/// With a fifth of the matches right, RANSAC draws four inliers 999 times in 1,000.
constexpr int kGroupOfGuesses = fitting::ChooseGuess::kGroup;
constexpr int kGuesses = kGroupOfGuesses * kGroupOfGuesses;
constexpr int kStepsOnCorners = 5;
constexpr int kStepsOnPixels = 10;
constexpr double kMostSamples = 150'000;

/// Unrelated pictures can have fewer inliers by chance.
constexpr int kLeastInliers = 12;

/// Enqueues the steps of one fit.
class Fitter {
 public:
  Fitter(DeviceContext& context, const PictureFeatures& first, const PictureFeatures& second,
         float ratio)
      : context_(context),
        first_(first.picture),
        second_(second.picture),
        fits_(context.take<Fit>({2, 1})),
        pairs_(
            context.take<float>({first.features.corners.size().width, fitting::Pairs::row_count})),
        parts_(context.take<Equations>({fitting::SumPixels::kParts, 1})) {
    const auto partners = match_features(context, first.features, second.features, {ratio});
    const auto guesses = context.take<fitting::Guess>({kGuesses, 1});
    context.sweep(fitting::GatherPairs{first.features.corners[0],
                                       second.features.corners.data(),
                                       partners.data(),
                                       fitting::Framing(first_.format.size),
                                       fitting::Framing(second_.format.size),
                                       {pairs_[0]},
                                       fit()},
                  partners.size());
    context.sweep(fitting::TryQuads{{pairs_[0]}, fit(), guesses.data()}, guesses.size());
    const auto winners = context.take<fitting::Guess>({kGroupOfGuesses, 1});
    context.sweep(fitting::ChooseGuess{guesses.data(), winners.data()}, winners.size());
    context.sweep(fitting::ChooseGuess{winners.data(), guesses.data(), fit()});
    for (int step = 0; step < kStepsOnCorners; ++step) step_on_corners(1);
    step_on_corners(0);
    context.queue().copy(fit() + 1, fit(), sizeof(Fit));
  }

  /// Local contrast is compared, and not grey, so that a change of light does not matter.
  void refine_on_pixels() {
    static const Plan local_contrast =
        plan_of({"(gauss1(v) - gauss2(v)) / (10 + sqrt(gauss2(square(gauss1(v) - gauss2(v)))))"});
    // A smoothed gradient would be too gentle, and make the steps overshoot.
    static const Plan gradient =
        plan_of({"convolve(v, [-0.5 0 0.5])", "convolve(v, [-0.5; 0; 0.5])"});
    const Size size = first_.format.size;
    const auto contrast_of = [&](const Picture& picture) {
      const auto grey = context_.grey({&picture, 1}, picture.format.size);
      return context_.evaluate(local_contrast, grey.view())[0];
    };
    const auto from = contrast_of(first_);
    const auto to = contrast_of(second_);
    const auto slopes = context_.evaluate(gradient, to.view());
    const int stride = static_cast<int>(std::ceil(std::sqrt(size.area() / kMostSamples)));
    for (int step = 0; step < kStepsOnPixels; ++step) {
      context_.sweep(fitting::SumPixels{from[0], to[0], slopes[0][0], slopes[1][0], stride, fit(),
                                        parts_.data()},
                     {fitting::SumPixels::kParts, 1});
      descend(fitting::SumPixels::kParts, 1);
    }
    step_on_corners(0);
  }

  /// The latest fit, and the one to the corners alone.
  std::vector<Fit> results() { return context_.download(fits_); }

 private:
  [[nodiscard]] Fit* fit() const { return fits_.data(); }

  void step_on_corners(float pace) {
    context_.sweep(fitting::SumPairs{{pairs_[0]}, fit(), parts_.data()},
                   {fitting::SumPairs::kParts, 1});
    descend(fitting::SumPairs::kParts, pace);
  }

  void descend(int parts, float pace) {
    constexpr int kGroups = 64;
    const auto sums = context_.take<Equations>({kGroups + 1, 1});
    Equations* total = sums.data() + kGroups;
    context_.sweep(fitting::AddParts{parts_.data(), parts / kGroups, sums.data()},
                   {Equations::kEntries, kGroups});
    context_.sweep(fitting::AddParts{sums.data(), kGroups, total}, {Equations::kEntries, 1});
    context_.sweep(fitting::Descend{total, pace, fit()});
  }

  DeviceContext& context_;
  Picture first_;
  Picture second_;
  PlaneBatch<Fit> fits_;
  PlaneBatch<float> pairs_;
  PlaneBatch<Equations> parts_;
};

}  // namespace

std::optional<Registration> register_views(DeviceContext& context, const PictureFeatures& first,
                                           const PictureFeatures& second,
                                           const RegistrationSettings& settings) {
  Fitter fitter(context, first, second, settings.features.ratio);
  if (settings.refined) fitter.refine_on_pixels();
  const std::vector<Fit> fits = fitter.results();
  if (fits[1].inliers < kLeastInliers) return std::nullopt;

  // Where the scene is not flat, the pixels may lead away from what the corners agree on.
  const bool refined = settings.refined && 10 * fits[0].inliers >= 9 * fits[1].inliers;
  const Fit& fit = fits[refined ? 0 : 1];
  const fitting::Framing from(first.picture.format.size);
  const fitting::Framing to(second.picture.format.size);
  const Homography whole =
      to.to_indices<double>() * fit.matrix * from.to_indices<double>().inverse();
  // The first picture's centre is in view, and so it stays even if its corner is not.
  return Registration{whole.over<double>(std::abs(whole.at[8])).at, fit.pairs, fit.inliers,
                      std::sqrt(fit.mean_square_error) * to.radius, refined};
}

Registration register_pictures(DeviceContext& context, const Picture& first, const Picture& second,
                               const RegistrationSettings& settings) {
  const PictureFeatures from(context, first, settings);
  const PictureFeatures to(context, second, settings);
  if (const auto found = register_views(context, from, to, settings)) return *found;
  throw Error("too few corners of the two pictures agree; they must overlap, and show some detail");
}

}  // namespace pulvinar::operators
