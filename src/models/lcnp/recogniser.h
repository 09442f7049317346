#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "models/lcnp/network.h"
#include "models/recognition/recogniser.h"

namespace pulvinar::models::lcnp {

/// The strongest output wins, and is known if it is above 0. The clutter's score is that threshold.
Classification classification_of(const Network& network, std::span<const float> outputs);

std::shared_ptr<const Recogniser> make_recogniser(Network network, std::vector<std::string> classes,
                                                  InputShape input);

}  // namespace pulvinar::models::lcnp
