#pragma once

#include <pybind11/pybind11.h>

namespace pulvinar::python {

/// Needs the classes Options, Frame and Result. Findings go out as their bytes, for NumPy to view.
void bind_vision(pybind11::module_& module);

}  // namespace pulvinar::python
