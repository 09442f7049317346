# The tests link the static form, to reach faulty devices. The examples link the shared one.
pulvinar_tests(api pulvinar::static ${CMAKE_DL_LIBS})
add_subdirectory(${PROJECT_SOURCE_DIR}/examples examples)
add_dependencies(api_tests pulvinar follow_spot overlay_filter first_shot focus_stage)
