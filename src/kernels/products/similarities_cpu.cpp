#include <vector>

#include "kernels/products/dot_products.h"
#include "kernels/products/similarities.h"

namespace pulvinar::kernels::cpu {

void compare_vectors(Workspace /*space*/, Planes<const float> first, Planes<const float> second,
                     Planes<float> products) {
  const auto rows_of = [](ImageView<const float> plane) {
    std::vector<const float*> rows(plane.size.height);
    for (int y = 0; y < plane.size.height; ++y) rows[y] = plane.row(y);
    return rows;
  };
  for (int i = 0; i < products.count; ++i) {
    dot_products(rows_of(first[i]), rows_of(second[i]), first.size.width, products[i].data);
  }
}

}  // namespace pulvinar::kernels::cpu
