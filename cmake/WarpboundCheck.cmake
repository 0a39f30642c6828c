# warpbound_check(TARGET [NAME test] [POLICY file] [BASELINE file] [RULE value]... [OUTPUT file...] [OPTIONS flag...]
#                 [BLOCK n] [DYNAMIC_SHARED bytes] [ARCH arch] [KERNEL regex] [DEVICE device])
#
# Adds a test, TARGET_gate unless named, that runs `warpbound check` on what TARGET builds. A RULE is a rule's name in
# capitals, such as MAX_REGISTERS. With BASELINE, building the target <test>_baseline writes that file anew.
# The program is WARPBOUND_EXECUTABLE, or else the target warpbound::warpbound, or else the one on PATH.
include_guard(GLOBAL)

function(_warpbound_flags result)
  set(flags "")
  foreach(keyword IN LISTS ARGN)
    if(DEFINED arg_${keyword})
      string(TOLOWER "--${keyword}" flag)
      string(REPLACE "_" "-" flag "${flag}")
      string(REPLACE ";" "," value "${arg_${keyword}}")
      list(APPEND flags "${flag}" "${value}")
    endif()
  endforeach()
  set(${result} "${flags}" PARENT_SCOPE)
endfunction()

function(warpbound_check)
  set(settings BLOCK DYNAMIC_SHARED KERNEL DEVICE)
  set(rules POLICY BASELINE MIN_OCCUPANCY MIN_BLOCKS_PER_SM MAX_REGISTERS MAX_SHARED_BYTES MAX_STACK_BYTES
            MAX_SPILL_BYTES MAX_LOST_BLOCKS MAX_NEW_SPILL_BYTES)
  cmake_parse_arguments(PARSE_ARGV 0 arg "LAUNCHABLE" "TARGET;NAME;${settings};${rules}" "ARCH;OUTPUT;OPTIONS")
  if(NOT DEFINED arg_TARGET)
    list(POP_FRONT arg_UNPARSED_ARGUMENTS arg_TARGET)
  endif()
  if(NOT TARGET "${arg_TARGET}")
    message(FATAL_ERROR "warpbound_check: '${arg_TARGET}' is not a target")
  elseif(NOT "${arg_UNPARSED_ARGUMENTS}" STREQUAL "")
    message(FATAL_ERROR "warpbound_check: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  elseif(arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "warpbound_check: no value for ${arg_KEYWORDS_MISSING_VALUES}")
  endif()
  if(NOT DEFINED arg_NAME)
    set(arg_NAME ${arg_TARGET}_gate)
  endif()

  if(NOT WARPBOUND_EXECUTABLE AND TARGET warpbound::warpbound)
    set(WARPBOUND_EXECUTABLE $<TARGET_FILE:warpbound::warpbound>)
  elseif(NOT WARPBOUND_EXECUTABLE)
    find_program(WARPBOUND_EXECUTABLE warpbound REQUIRED)
  endif()

  get_target_property(type ${arg_TARGET} TYPE)
  if(type STREQUAL "OBJECT_LIBRARY")
    set(inputs $<TARGET_OBJECTS:${arg_TARGET}>)
    set(folder ${CMAKE_CURRENT_BINARY_DIR})
  else()
    # By its bare name, which keeps the build folder out of a baseline that is committed.
    set(inputs $<TARGET_FILE_NAME:${arg_TARGET}>)
    set(folder $<TARGET_FILE_DIR:${arg_TARGET}>)
  endif()

  foreach(file POLICY BASELINE DEVICE)
    if(DEFINED arg_${file} AND (NOT file STREQUAL "DEVICE" OR arg_DEVICE MATCHES "\\.json$"))
      get_filename_component(arg_${file} "${arg_${file}}" ABSOLUTE)
    endif()
  endforeach()
  _warpbound_flags(setting_flags ARCH ${settings})
  _warpbound_flags(check_flags ${rules})
  if(arg_LAUNCHABLE)
    list(APPEND check_flags --launchable)
  endif()
  foreach(file IN LISTS arg_OUTPUT)
    get_filename_component(file "${file}" ABSOLUTE BASE_DIR ${CMAKE_CURRENT_BINARY_DIR})
    list(APPEND check_flags --output "${file}")
  endforeach()

  add_test(NAME ${arg_NAME} COMMAND ${WARPBOUND_EXECUTABLE} check ${inputs} ${setting_flags} ${check_flags} ${arg_OPTIONS}
           WORKING_DIRECTORY ${folder} COMMAND_EXPAND_LISTS)
  set_tests_properties(${arg_NAME} PROPERTIES LABELS warpbound)
  if(DEFINED arg_BASELINE)
    add_custom_target(${arg_NAME}_baseline
                      COMMAND ${WARPBOUND_EXECUTABLE} inspect ${inputs} ${setting_flags} --output ${arg_BASELINE}
                      WORKING_DIRECTORY ${folder} COMMAND_EXPAND_LISTS VERBATIM)
    add_dependencies(${arg_NAME}_baseline ${arg_TARGET})
  endif()
endfunction()
