# The examples are built like a user's program, without sanitizers.
if(STRATA_SANITIZE)
  return()
endif()

strata_add_script_test(
  DocsTest docs_test.sh LIBRARY=$<TARGET_FILE:strata>
  INCLUDES=$<JOIN:$<TARGET_PROPERTY:strata,INTERFACE_INCLUDE_DIRECTORIES>,:>)
