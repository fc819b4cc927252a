// A tool that prints each step of its life. It is built several times, with TOOL_NAME telling the builds apart, and
// TOOL_<name> in the environment gives it a part to play.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tracerapi/gputrace.h"

static bool plays(const char *part) {
  const char *own = getenv("TOOL_" TOOL_NAME);
  return own && strcmp(own, part) == 0;
}

static void say(const char *step, const gputrace_api *api, const gputrace_tool *tool) {
  fprintf(stderr, "%s %s #%u own=%d all=%d\n", step, TOOL_NAME, tool->index, api->state(tool), api->state(NULL));
}

static bool initialize(const gputrace_api *api, gputrace_tool *tool) {
  say("initialize", api, tool);
  if (plays("quitter")) api->finalize(tool), api->finalize(tool);
  return !plays("failure");
}

static void finalize(const gputrace_api *api, gputrace_tool *tool) { say("finalize", api, tool); }

GPUTRACE_CONFIGURE(api, tool) {
  say("configure", api, tool);
  tool->initialize = initialize;
  tool->finalize = finalize;
  if (plays("deserter")) api->finalize(tool);
  return !plays("bystander");
}

#ifdef TOOL_NEEDS_MORE
void supplied(void);
void use_it(void) { supplied(); }
#endif
