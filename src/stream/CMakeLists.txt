find_package(TBB REQUIRED)

pulvinar_layer(stream PUBLIC pulvinar_options pulvinar_media pulvinar_models
               PRIVATE TBB::tbb)
