#pragma once

/// Marks a function that both back ends compile, and that cannot be constexpr.
#ifdef __CUDACC__
#define PULVINAR_PORTABLE __host__ __device__
#else
#define PULVINAR_PORTABLE
#endif
