#pragma once

#include "kernels/expression/schedule.h"

/// Each works on one plane, and shares a large one among the cores.
namespace pulvinar::kernels::cpu {

void run_pass(const expression::Pointwise&, const expression::Sources&, ImageView<float> target);
void run_pass(const expression::Filter&, const expression::Sources&, ImageView<float> target);
void run_pass(const expression::Convolution&, const expression::Sources&, ImageView<float> target);
void run_pass(const expression::Extreme&, const expression::Sources&, ImageView<float> target);
void run_pass(const expression::Threshold&, const expression::Sources&, ImageView<float> target);
void run_pass(const expression::Distance&, const expression::Sources&, ImageView<float> target);

}  // namespace pulvinar::kernels::cpu
