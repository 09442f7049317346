#pragma once

#include "kernels/workspace.h"

// Sets `products[n](j, i)` to the dot product of row i of `first[n]` and row j of `second[n]`. The
// rows' length is a multiple of 16.
namespace pulvinar::kernels {

namespace cpu {
void compare_vectors(Workspace space, Planes<const float> first, Planes<const float> second,
                     Planes<float> products);
}
namespace cuda {
void compare_vectors(Workspace space, Planes<const float> first, Planes<const float> second,
                     Planes<float> products);
}

}  // namespace pulvinar::kernels
