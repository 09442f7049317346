pulvinar_layer(bench PUBLIC pulvinar_stream)
