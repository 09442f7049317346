find_library(CSV_LIBRARY csv REQUIRED)
find_path(CSV_INCLUDE_DIR csv.h REQUIRED)

find_package(TBB REQUIRED)

pulvinar_layer(eval PUBLIC pulvinar_stream PRIVATE TBB::tbb ${CSV_LIBRARY})
target_include_directories(pulvinar_eval SYSTEM PRIVATE ${CSV_INCLUDE_DIR})
