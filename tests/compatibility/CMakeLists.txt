# What docs/compatibility.md promises.

# Without the harness, which would bring the internal library.
cukload_sources(sources api)
add_executable(test_public_api ${sources})
cukload_target_defaults(test_public_api)
target_link_libraries(test_public_api PRIVATE cukload::cukload cukload_stand_in)
set_target_properties(test_public_api PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
add_dependencies(test_public_api cukload_worker)
set(scratch ${CMAKE_CURRENT_BINARY_DIR}/scratch)
add_test(NAME public_api_clean COMMAND ${CMAKE_COMMAND} -E rm -rf ${scratch})
add_test(NAME public_api COMMAND test_public_api WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests/cases/stored)
set_tests_properties(public_api_clean PROPERTIES FIXTURES_SETUP public_api_scratch)
set_tests_properties(public_api PROPERTIES FIXTURES_REQUIRED public_api_scratch TIMEOUT 900
  ENVIRONMENT "CUKLOAD_CACHE_DIR=${scratch}/cache;CUKLOAD_TUNING_DIR=${scratch}/tuning")

if(BUILD_SHARED_LIBS)
  add_test(NAME exports COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DLIBRARY=$<TARGET_FILE:cukload>
    -P ${CMAKE_CURRENT_SOURCE_DIR}/CheckExports.cmake)
else()
  cukload_add_skipped_test(exports "the library is static")
endif()
