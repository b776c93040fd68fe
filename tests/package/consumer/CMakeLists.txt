# Another project, which gets cukload in the way that WAY names.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)
enable_testing()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/out/of/the/way)

if(WAY STREQUAL "git")
  include(FetchContent)
  FetchContent_Declare(cukload GIT_REPOSITORY ${URL} GIT_TAG main)
  FetchContent_MakeAvailable(cukload)
elseif(WAY STREQUAL "folder")
  # These are FetchContent's folders, so that the two ways share their objects.
  add_subdirectory(${PROJECT_BINARY_DIR}/_deps/cukload-src _deps/cukload-build EXCLUDE_FROM_ALL)
else()
  find_package(cukload ${VERSION} REQUIRED ${COMPONENTS})
  find_package(cukload REQUIRED) # As a second folder of a project would.
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE cukload::cukload)
if(EMBED)
  cukload_embed(consumer clamp.cu)
endif()

install(TARGETS consumer)
install(PROGRAMS $<TARGET_FILE:cukload::worker> DESTINATION libexec/cukload)
