# The library that `startup` and `capture` have the dynamic loader put into another program.
cukload_sources(sources .)
add_library(cukload_attach MODULE ${sources})
# No sanitizer's runtime can be loaded into that program.
block()
  set(CUKLOAD_SANITIZE "")
  cukload_target_options(cukload_attach)
endblock()
cukload_compile_by_folder(cukload_attach)
target_include_directories(cukload_attach PRIVATE ..)
target_link_libraries(cukload_attach PRIVATE cukload::cuda_headers ${CMAKE_DL_LIBS})
# Every child process loads it, so it brings no shared library but a second libc.
target_link_options(cukload_attach PRIVATE -static-libstdc++ -static-libgcc
  LINKER:--exclude-libs,ALL LINKER:--gc-sections LINKER:--as-needed LINKER:-z,now)
set_target_properties(cukload_attach PROPERTIES PREFIX "" OUTPUT_NAME cukload-attach
  LIBRARY_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:cukload_worker>)
