#pragma once

#include "core/json.h"
#include "serve/http.h"

namespace pulvinar::watch {

/// An object of `schema` and what `write_members(json)` adds.
template <class WriteMembers>
serve::Reply json_reply(const WriteMembers& write_members, int status = 200) {
  constexpr int kSchema = 1;
  serve::Reply reply{status, "", "application/json"};
  JsonWriter json(reply.body);
  write_members(json.begin_object().member("schema", kSchema));
  json.end_object();
  reply.body += '\n';
  return reply;
}

}  // namespace pulvinar::watch
