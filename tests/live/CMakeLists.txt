find_package(Python3 3.11 COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  return()
endif()

# live_tests(SUITE CLASS...): a test for each of those classes of test_SUITE.py, in lower case.
function(live_tests suite)
  string(TOLOWER ${suite} label)
  foreach(group ${ARGN})
    add_test(NAME ${suite}.${group}
             COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${label}.py ${group})
    set_tests_properties(${suite}.${group} PROPERTIES LABELS ${label} TIMEOUT 600
                         ENVIRONMENT "PULVINAR_PROGRAM=$<TARGET_FILE:pulvinar>")
  endforeach()
endfunction()

live_tests(Cameras Health Delay Timeline Opening Usb Tls Outputs)
live_tests(Watch Events Recording Changes Service)
