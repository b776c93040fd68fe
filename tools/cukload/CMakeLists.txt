# The command: see the verbs beside this file.
