add_executable(cukload_worker main.cpp)
add_executable(cukload::worker ALIAS cukload_worker)
cukload_target_defaults(cukload_worker)
set_target_properties(cukload_worker PROPERTIES OUTPUT_NAME cukload-worker)
# In another project's build, which may put programs anywhere, the library still has to find it.
if(NOT PROJECT_IS_TOP_LEVEL)
  set_target_properties(cukload_worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:cukload>)
endif()
target_link_libraries(cukload_worker PRIVATE cukload_internal)
# Each library that it doesn't load makes it start sooner.
target_link_options(cukload_worker PRIVATE LINKER:--as-needed)
