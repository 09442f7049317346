#pragma once

namespace pulvinar {

/// A float of 16 bits, on the host. On Arm, GCC 12 has no _Float16 in C++.
#ifdef __aarch64__
using Half = __fp16;
#else
using Half = _Float16;
#endif

}  // namespace pulvinar
