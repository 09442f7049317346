// Each line registers the function NAME_sink(const SinkSetup&), which gives a SinkDescriptor if the
// job asks for that sink.
PULVINAR_SINK(preview)
PULVINAR_SINK(video)
PULVINAR_SINK(reframed)
PULVINAR_SINK(path)
PULVINAR_SINK(records)
PULVINAR_SINK(events)
PULVINAR_SINK(maps)
PULVINAR_SINK(callback)
