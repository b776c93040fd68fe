cukload_add_test(embed cukload_test_command)
add_dependencies(test_embed cukload cukload_stand_in cukload_examples)

# The tests' own projects take this build as it is, in place of an installed package.
set(link "")
if(CUKLOAD_SANITIZE)
  set(link -fsanitize=${CUKLOAD_SANITIZE})
endif()
if(NOT BUILD_SHARED_LIBS)
  string(APPEND link " $<TARGET_FILE:fmt::fmt> ${CUKLOAD_zstd_LIBRARY} ${CUKLOAD_lz4_LIBRARY} ${OPENSSL_CRYPTO_LIBRARY}")
endif()
file(GENERATE OUTPUT built.cmake CONTENT "
add_library(cukload::cukload INTERFACE IMPORTED)
target_include_directories(cukload::cukload INTERFACE [[${PROJECT_SOURCE_DIR}/src]])
target_compile_features(cukload::cukload INTERFACE cxx_std_20)
target_link_libraries(cukload::cukload INTERFACE [[$<TARGET_FILE:cukload>]] ${link})
add_executable(cukload::command IMPORTED)
set_target_properties(cukload::command PROPERTIES IMPORTED_LOCATION [[$<TARGET_FILE:cukload_command>]])
include([[${PROJECT_SOURCE_DIR}/tools/cmake/CukloadEmbed.cmake]])
")
set_property(SOURCE project_test.cpp PROPERTY COMPILE_DEFINITIONS
  CUKLOAD_CMAKE="${CMAKE_COMMAND}" CUKLOAD_CXX="${CMAKE_CXX_COMPILER}")
