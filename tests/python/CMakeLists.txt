# The Python package, and the parts of the command that talk to Python or to an editor: on the stand-in driver, with the real frameworks on a GPU, and as a wheel.

# Python can't load a sanitized library without being built so itself, so these are left to the plain build.
if(CUKLOAD_SANITIZE)
  return()
elseif(NOT TARGET cukload_python)
  cukload_add_skipped_test(python "this needs CUKLOAD_PYTHON")
  return()
endif()

function(cukload_add_python_test name path)
  add_test(NAME ${name} COMMAND ${CUKLOAD_PYTHON} -B -m pytest -q -p no:cacheprovider ${path}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES TIMEOUT 1800 SKIP_RETURN_CODE 77 ENVIRONMENT_MODIFICATION
    "PYTHONPATH=path_list_prepend:${PROJECT_BINARY_DIR}/python;CUKLOAD_BINARY_DIR=set:${PROJECT_BINARY_DIR}")
endfunction()

cukload_add_python_test(python/stand_in stand_in)
cukload_add_python_test(python/command command)
cukload_add_python_test(python/wheel wheel_test.py)
cukload_add_python_test(gpu/python gpu)
set_property(TEST python/stand_in python/command APPEND PROPERTY ENVIRONMENT_MODIFICATION
  LD_LIBRARY_PATH=path_list_prepend:${PROJECT_BINARY_DIR}/tests/stand_in)
# It compares a program's own clock with the report of `startup`, and other tests would hold up either.
set_tests_properties(gpu/python PROPERTIES RUN_SERIAL TRUE)
# It compiles the library again, and so should start first.
set_tests_properties(python/wheel PROPERTIES COST 400)
