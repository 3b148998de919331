#include "arrays.h"

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#include <numpy/arrayobject.h>

#include <algorithm>
#include <span>

namespace thimble::python {
namespace {

PyArrayObject* as_array(nb::handle array) { return reinterpret_cast<PyArrayObject*>(array.ptr()); }

PyArray_Descr* as_descriptor(nb::handle dtype) { return reinterpret_cast<PyArray_Descr*>(dtype.ptr()); }

std::span<PyObject*> objects_of(nb::handle array) {
  return {static_cast<PyObject**>(PyArray_DATA(as_array(array))), static_cast<size_t>(PyArray_SIZE(as_array(array)))};
}

// Takes over the reference to the descriptor. Without data, NumPy allocates.
nb::object new_array(const thimble_tensor& tensor, PyArray_Descr* descriptor, void* data) {
  std::array<npy_intp, NPY_MAXDIMS> dims;
  std::copy_n(tensor.dims, tensor.rank, dims.begin());
  PyObject* array = PyArray_NewFromDescr(&PyArray_Type, descriptor, tensor.rank, dims.data(), nullptr, data,
                                         data != nullptr ? NPY_ARRAY_CARRAY : 0, nullptr);
  if (array == nullptr) nb::raise_python_error();
  return nb::steal(array);
}

}  // namespace

void import_numpy() {
  if (PyArray_ImportNumPyAPI() < 0) nb::raise_python_error();
}

bool is_lendable(nb::handle value, nb::handle dtype) {
  return PyArray_Check(value.ptr()) && !PyArray_ISOBJECT(as_array(value)) && PyArray_ISCARRAY_RO(as_array(value)) &&
         PyArray_EquivTypes(PyArray_DESCR(as_array(value)), as_descriptor(dtype));
}

thimble_tensor view_array(nb::handle array, thimble_type type, TensorParts& parts) {
  PyArrayObject* const source = as_array(array);
  const int rank = PyArray_NDIM(source);
  parts.dims.assign(PyArray_DIMS(source), PyArray_DIMS(source) + rank);
  if (type != THIMBLE_STRING) {
    return {type, rank, parts.dims.data(), PyArray_DATA(source), static_cast<size_t>(PyArray_NBYTES(source))};
  }
  parts.strings.clear();
  for (PyObject* element : objects_of(array)) {
    const auto text = nb::cast<nb::bytes>(nb::handle(element));
    parts.strings.push_back({text.c_str(), text.size()});
  }
  return {type, rank, parts.dims.data(), parts.strings.data(), parts.strings.size() * sizeof(thimble_string)};
}

nb::object wrap_block(std::shared_ptr<Block> block, const thimble_tensor& tensor, nb::handle dtype) {
  using Share = std::shared_ptr<Block>;
  nb::object array = new_array(tensor, as_descriptor(dtype.inc_ref()), block->data());
  nb::capsule owner(new Share(std::move(block)), [](void* share) noexcept { delete static_cast<Share*>(share); });
  if (PyArray_SetBaseObject(as_array(array), owner.release().ptr()) < 0) nb::raise_python_error();
  return array;
}

nb::object copy_strings(const thimble_tensor& tensor) {
  nb::object array = new_array(tensor, PyArray_DescrFromType(NPY_OBJECT), nullptr);
  const auto* text = static_cast<const thimble_string*>(tensor.data);
  for (PyObject*& element : objects_of(array)) {
    Py_XSETREF(element, nb::bytes(text->data, text->size).release().ptr());
    ++text;
  }
  return array;
}

}  // namespace thimble::python
