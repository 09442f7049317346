find_package(TBB REQUIRED)

# The options check `--stages` against the stages' own parameters, so those lie below them.
pulvinar_layer(engine FOLDERS engine stages PUBLIC pulvinar_media pulvinar_operators PRIVATE TBB::tbb)
pulvinar_layer(stream FOLDERS sources sinks jobs PUBLIC pulvinar_engine pulvinar_options)
