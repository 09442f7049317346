#pragma once

#include "models/lcnp/network.h"
#include "models/recognition/family.h"

namespace pulvinar::models::lcnp {

struct TrainingSchedule {
  int epochs = 0;
  int batch = 0;
  double rate = 0;     ///< What the learning rates are multiplied by.
  bool plain = false;  ///< As in the paper: the squared error, at fixed rates.
  double shift = 0;    ///< The most that a picture is moved, as a share of its side.
};

/// Gives `network` its weights. Returns false if it was stopped.
bool train_network(Network& network, const Examples& examples, const TrainingSchedule& schedule,
                   const Training& training);

}  // namespace pulvinar::models::lcnp
