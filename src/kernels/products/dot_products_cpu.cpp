#include <algorithm>
#include <array>
#include <cstddef>

#include "kernels/cpu/parallel.h"
#include "kernels/products/dot_products.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/products/dot_products_cpu.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pulvinar::kernels::cpu::HWY_NAMESPACE {
namespace {

/// Rows of the right side that are multiplied at once.
constexpr int kColumns = 4;

/// `kLeft` rows by the up to four of `right`. The sums stay in registers.
template <int kLeft>
void multiply_tile(const float* const* left, Rows right, int length, float* products,
                   std::ptrdiff_t stride) {
  std::array<const float*, kColumns> columns{};
  for (std::size_t j = 0; j < kColumns; ++j) columns[j] = right[std::min(j, right.size() - 1)];
  Vector sums[kLeft][kColumns];
  for (auto& row : sums) std::fill_n(row, kColumns, splat(0));
  const int whole = length - length % lanes();
  for (int x = 0; x < whole; x += lanes()) {
    for (int j = 0; j < kColumns; ++j) {
      const Vector column = load(columns[j] + x);
      for (int i = 0; i < kLeft; ++i)
        sums[i][j] = hn::MulAdd(load(left[i] + x), column, sums[i][j]);
    }
  }
  Vector ends[kLeft];
  for (int i = 0; i < kLeft; ++i) ends[i] = load_at_most(length - whole, left[i] + whole);
  float tile[kLeft][kColumns];
  for (int j = 0; j < kColumns; ++j) {
    const Vector column = load_at_most(length - whole, columns[j] + whole);
    for (int i = 0; i < kLeft; ++i) tile[i][j] = sum_of(hn::MulAdd(ends[i], column, sums[i][j]));
  }
  for (int i = 0; i < kLeft; ++i) std::copy_n(tile[i], right.size(), products + i * stride);
}

void multiply_block(Rows left, Rows right, int length, float* products, std::ptrdiff_t stride) {
  constexpr std::size_t kTall = 3;
  for (std::size_t j = 0; j < right.size(); j += kColumns) {
    const Rows columns = right.subspan(j, std::min<std::size_t>(kColumns, right.size() - j));
    std::size_t i = 0;
    for (; i + kTall <= left.size(); i += kTall) {
      multiply_tile<kTall>(&left[i], columns, length, products + i * stride + j, stride);
    }
    for (; i < left.size(); ++i) {
      multiply_tile<1>(&left[i], columns, length, products + i * stride + j, stride);
    }
  }
}

}  // namespace
}  // namespace pulvinar::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pulvinar::kernels::cpu {
namespace {

HWY_EXPORT(multiply_block);

/// Two blocks of the longest usual vectors fit the L2 cache.
constexpr int kBlock = 12;

/// With `lower_half`, blocks that lie wholly above the diagonal are left out.
void multiply(Rows left, Rows right, int length, bool lower_half, float* products) {
  const int across = ceil_div(static_cast<int>(right.size()), kBlock);
  const int down = ceil_div(static_cast<int>(left.size()), kBlock);
  const auto block_of = [](Rows rows, std::size_t first) {
    return rows.subspan(first, std::min<std::size_t>(kBlock, rows.size() - first));
  };
  for_each_index(across * down, length, [&](int block) {
    const int i = block / across * kBlock;
    const int j = block % across * kBlock;
    if (lower_half && j > i) return;
    const auto multiply_here = HWY_DYNAMIC_DISPATCH(multiply_block);
    multiply_here(block_of(left, i), block_of(right, j), length, products + i * right.size() + j,
                  std::ssize(right));
  });
}

}  // namespace
}  // namespace pulvinar::kernels::cpu

namespace pulvinar::kernels {

void dot_products(Rows left, Rows right, int length, float* products) {
  cpu::multiply(left, right, length, false, products);
}

void gram_matrix(Rows rows, int length, float* products) {
  cpu::multiply(rows, rows, length, true, products);
  const std::size_t count = rows.size();
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = 0; j < i; ++j) products[j * count + i] = products[i * count + j];
  }
}

}  // namespace pulvinar::kernels
#endif
