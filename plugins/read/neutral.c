#include "neutral.h"

#define TEXT(name) "_" name "_length:2," name ":1[],"

static const struct {
    enum role role;
    const char *name, *layout;
} events[] = {
    {ROLE_PROCESS, "process", "rank:4,says_uses:1," TEXT("version") TEXT("command")},
    {ROLE_NAME, "name", "id:4,level:1," TEXT("backend") TEXT("text")},
    {ROLE_DEVICE, "device", "device:8,name:4,"},
    {ROLE_SUBMIT, "submit", "id:8,name:4,work:1,device:8,queue:8,_sizes_length:2,sizes:8[],"},
    {ROLE_COMPLETE, "complete", "id:8,verdict:1,begin_ns:8,end_ns:8,"},
    {ROLE_EXECUTION, "execution",
     "id:8,name:4,work:1,verdict:1,begin_ns:8,end_ns:8,source:1,device:8,queue:8,counts:1,"
     "direction:1,size_bytes:8,_sizes_length:2,sizes:8[],"},
    {ROLE_REMARK, "remark", "name:4,"},
    {ROLE_TRANSFER, "transfer", "id:8,name:4,direction:1,size_bytes:8,"},
    {ROLE_ALLOCATE, "allocate",
     "name:4,space:4,label:4,flags:1,device:8,owner:8,address:8,size_bytes:8,"},
    {ROLE_FREE, "free", "name:4,release:1,address:8,"},
    {ROLE_STACK, "stack", "_addresses_length:2,addresses:8[],"},
    {ROLE_MODULE, "module", "bias:8,start:8,end:8," TEXT("path") TEXT("build_id")},
    {ROLE_REGION, "region", "name:4,edge:1,id:8,"},
    {ROLE_PAUSE, "pause", "is_paused:1,"},
    {ROLE_COUNTER, "counter", "name:4,kernel:4,value:8,"},
    {ROLE_ENDS, "ends", "flags:1,from:8,from_offset:8,to:8,to_offset:8,hash:8,"},
    {ROLE_USE, "use", "flags:1,address:8,"},
    {ROLE_BUILD, "build", "hash:8,"},
    {ROLE_LOSS, "loss", "what:1,name:4,"},
    {ROLE_TOTAL, "total", "name:4,kind:1,tid:4,device:8,count:8,failed:8,sum:8,min:8,max:8,"},
};

enum role neutral_role(const struct event_type *type)
{
    g_autoptr(GString) layout = g_string_new(NULL);
    const char *name = strchr(type->name, ':');

    for (const struct field *f = type->fields; f < type->fields + type->field_count; f++)
        g_string_append_printf(layout, "%s:%u%s,", strpbrk(f->name, ":,") ? "?" : f->name, f->size,
                               f->is_sequence  ? "[]"
                               : f->count == 1 ? ""
                                               : "[n]");
    for (size_t i = 0; name && i < G_N_ELEMENTS(events); i++)
        if (!strcmp(name + 1, events[i].name) && g_str_has_prefix(layout->str, events[i].layout))
            return events[i].role;
    return strstr(type->uri, ";detail;") && g_str_has_prefix(layout->str, "name:4,") ? ROLE_DETAIL
                                                                                     : ROLE_FOREIGN;
}

/* Format 1 was written by a release that timed these two backends by events, and no others. */
enum iprof_source neutral_source(const struct event *event, size_t offset, const struct name *name)
{
    if (event->size > offset)
        return event->payload[offset] < IPROF_SOURCES ? event->payload[offset]
                                                      : IPROF_SOURCE_RUNTIME;
    return !strcmp(name->backend, "cuda") || !strcmp(name->backend, "hip") ? IPROF_SOURCE_EVENTS
                                                                           : IPROF_SOURCE_RUNTIME;
}

char *neutral_text(const unsigned char **at)
{
    size_t length = load_unsigned(*at, sizeof(uint16_t));
    const char *text = (const char *)*at + sizeof(uint16_t);

    *at += sizeof(uint16_t) + length;
    return g_strndup(text, length);
}
