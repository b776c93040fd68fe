# Writes a digest of the library's files under FOLDER to the header OUTPUT. The version number alone would let a
# changed library take an older one's cache entries.
file(GLOB_RECURSE files ${FOLDER}/*)
list(FILTER files EXCLUDE REGEX "/src/job/")
set(digests "")
foreach(file IN LISTS files)
  file(SHA256 ${file} digest)
  string(APPEND digests ${digest})
endforeach()
string(SHA256 digest "${digests}")
string(SUBSTRING ${digest} 0 16 digest)
file(WRITE ${OUTPUT} "#define CUKLOAD_BUILD_ID \"${digest}\"\n")
