# The command: see the verbs beside this file.
add_subdirectory(values)
add_subdirectory(plan)
