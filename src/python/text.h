#pragma once

#include <pybind11/pytypes.h>

#include <string_view>

namespace pulvinar::python {

/// File names, and the messages that hold them, need not be UTF-8.
inline pybind11::object text(std::string_view bytes) {
  PyObject* const decoded = PyUnicode_DecodeFSDefaultAndSize(bytes.data(), std::ssize(bytes));
  if (decoded == nullptr) throw pybind11::error_already_set();
  return pybind11::reinterpret_steal<pybind11::object>(decoded);
}

}  // namespace pulvinar::python
