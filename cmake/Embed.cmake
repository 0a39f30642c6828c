# warpbound_embed(TARGET FUNCTION FILE...): compiles the files' text into TARGET as `EmbeddedFiles FUNCTION()`.
function(warpbound_embed target function)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DFUNCTION=${function} -DOUTPUT=${output} "-DFILES=${ARGN}" -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${ARGN} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    VERBATIM)
  target_sources(${target} PRIVATE ${output})
endfunction()

if(CMAKE_SCRIPT_MODE_FILE)
  set(entries "")
  foreach(file IN LISTS FILES)
    get_filename_component(name "${file}" NAME)
    file(READ "${file}" text)
    string(APPEND entries "{\"${name}\", R\"embedded(${text})embedded\"sv},\n")
  endforeach()
  file(WRITE "${OUTPUT}"
       "#include \"support/embedded.hpp\"\nnamespace warpbound {\nusing namespace std::literals;\n"
       "EmbeddedFiles ${FUNCTION}() {\nstatic constexpr EmbeddedFile files[] = {\n${entries}};\nreturn files;\n}\n}\n")
endif()
