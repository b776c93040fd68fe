# The sources are compiled once, and linked into two libraries:
#   cukload           what users link: only the public API is exported
#   cukload_internal  what the command and the tests link: static, with the internal headers
set(private_dependencies fmt::fmt cukload::zstd cukload::lz4 Threads::Threads ${CMAKE_DL_LIBS})

cukload_sources(sources support image source compile runtime)
add_library(cukload_objects OBJECT ${sources})
cukload_target_defaults(cukload_objects)
target_include_directories(cukload_objects PRIVATE .)
target_link_libraries(cukload_objects PRIVATE ${private_dependencies} cukload::cuda_headers)
set_property(SOURCE support/build_info.cpp PROPERTY COMPILE_DEFINITIONS
  CUKLOAD_VERSION="${PROJECT_VERSION}" CUKLOAD_BUILD_TOOLKIT="${CUKLOAD_CUDA_ROOT}")

add_library(cukload $<TARGET_OBJECTS:cukload_objects>)
add_library(cukload::cukload ALIAS cukload)
cukload_target_defaults(cukload)
target_include_directories(cukload PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_compile_features(cukload PUBLIC cxx_std_20)
target_link_libraries(cukload PRIVATE ${private_dependencies})
set_target_properties(cukload PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

add_library(cukload_internal STATIC EXCLUDE_FROM_ALL $<TARGET_OBJECTS:cukload_objects>)
cukload_target_defaults(cukload_internal)
target_include_directories(cukload_internal PUBLIC .)
target_link_libraries(cukload_internal PUBLIC ${private_dependencies} cukload::cuda_headers)
