// Errors, on their way from C++ to Python and back.

#include <cukload/error.hpp>

#include "python/binding.hpp"

#include <exception>
#include <string_view>

namespace cukload::python {
namespace {

nb::module_ errors_module() { return nb::module_::import_("cukload._errors"); }

/// A compiler's log or a file's name may hold bytes that aren't UTF-8.
nb::object lenient_text(std::string_view text) {
  return nb::steal(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "backslashreplace"));
}

void translate_error(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const auto* failure = dynamic_cast<const CompileError*>(&error);
    const nb::object raised =
        errors_module().attr("error_for")(lenient_text(to_string(error.code())), lenient_text(error.what()),
                                          lenient_text(failure != nullptr ? std::string_view(failure->log()) : ""));
    PyErr_SetObject(raised.type().ptr(), raised.ptr());
  }
}

}  // namespace

void throw_if_own(const nb::python_error& error) {
  if (!error.matches(errors_module().attr("Error"))) return;
  const std::string name = nb::str(error.value().attr("code")).c_str();
  for (int number = 0; number <= static_cast<int>(ErrorCode::check_failed); ++number) {
    if (const auto code = static_cast<ErrorCode>(number); to_string(code) == name)
      throw Error(code, nb::str(error.value()).c_str());
  }
}

void raise_in_python(const std::exception_ptr& thrown) noexcept {
  // nanobind translates an exception only as it leaves a bound function, so one is made to throw it.
  static_cast<void>(PyObject_CallNoArgs(nb::cpp_function([&] { std::rethrow_exception(thrown); }).ptr()));
}

void bind_errors() { nb::register_exception_translator(translate_error); }

}  // namespace cukload::python
