#pragma once

#include "models/avc/program.h"
#include "models/recognition/random.h"

// The programs that these make leave the intensity as it is, and stay short enough to read.
namespace pulvinar::models::avc {

/// Visual operators from the paper's Table 1, and 3 to 12 mental operators from its Table 2.
Program random_program(Random& random);

/// `first` with whole operators of `second`, or with one subtree of an operator.
Program crossover(const Program& first, const Program& second, Random& random);

/// `parent` with a new branch or operator, or with one mental operator more or fewer.
Program mutation(const Program& parent, Random& random);

}  // namespace pulvinar::models::avc
