#pragma once

#include <pybind11/pybind11.h>

namespace pulvinar::python {

/// Run and Engine. Needs the classes Options, Result, Recogniser and StepChannel.
void bind_runs(pybind11::module_& module);

}  // namespace pulvinar::python
