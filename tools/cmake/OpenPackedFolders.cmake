# CPack runs this before it packs. Its folders have the umask of whoever builds, but a package is for every user.
execute_process(COMMAND chmod -R u=rwX,go=rX -- "${CPACK_TEMPORARY_DIRECTORY}" COMMAND_ERROR_IS_FATAL ANY)
