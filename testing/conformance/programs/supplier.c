// What a tool that is built with TOOL_NEEDS_MORE leaves undefined.
void supplied(void) {}
