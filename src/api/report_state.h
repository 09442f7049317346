#pragma once

#include "pulvinar/pipeline.h"
#include "stream/jobs/job.h"
#include "stream/jobs/report.h"

struct pulvinar::Report::State {
  stream::Job job;
  stream::StreamResult result{};
  bool skipped = false;
};
