add_executable(cukload_worker main.cpp)
cukload_target_defaults(cukload_worker)
set_target_properties(cukload_worker PROPERTIES OUTPUT_NAME cukload-worker)
target_link_libraries(cukload_worker PRIVATE cukload_internal)
# Each library that it doesn't load makes it start sooner.
target_link_options(cukload_worker PRIVATE LINKER:--as-needed)
